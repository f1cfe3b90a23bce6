/**
 * What makes a start quick: the surroundings that the plugin is trained in when the JVM's start-up cache is made, and
 * the work that a real start does on other threads.
 */
@NullMarked
package dev.kgres.plugin.startup;

import org.jspecify.annotations.NullMarked;
