/** Threads that redo one job when they are woken or when it is due, and the folder events that wake them. */
@NullMarked
package dev.kgres.plugin.loop;

import org.jspecify.annotations.NullMarked;
