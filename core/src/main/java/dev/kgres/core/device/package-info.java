/** The units of Slurm's records, each joined by its files to the hardware behind it. Knows no resource names. */
@NullMarked
package dev.kgres.core.device;

import org.jspecify.annotations.NullMarked;
