/** The plugin's senses. Each watches one thing on a thread of its own, and tells the state's owner what it sees. */
@NullMarked
package dev.kgres.plugin.watch;

import org.jspecify.annotations.NullMarked;
