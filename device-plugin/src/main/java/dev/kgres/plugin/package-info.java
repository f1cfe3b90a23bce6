/** The device plugin's command line, and the wiring of its parts around the owner of its state. */
@NullMarked
package dev.kgres.plugin;

import org.jspecify.annotations.NullMarked;
