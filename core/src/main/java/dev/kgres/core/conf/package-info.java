/** Slurm's configuration as text and as parsed values: gres.conf, hostlists and {@code Gres=}. Knows no hardware. */
@NullMarked
package dev.kgres.core.conf;

import org.jspecify.annotations.NullMarked;
