/**
 * Watching and steering NVIDIA GPUs: health signals, usage and clocks. Every call to the driver runs under a time
 * limit, away from its caller's thread.
 */
@NullMarked
package dev.kgres.plugin.probe;

import org.jspecify.annotations.NullMarked;
