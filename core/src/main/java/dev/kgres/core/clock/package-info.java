/** Slurm's {@code --gpu-freq}: its syntax, and how it chooses among a GPU's supported clocks. */
@NullMarked
package dev.kgres.core.clock;

import org.jspecify.annotations.NullMarked;
