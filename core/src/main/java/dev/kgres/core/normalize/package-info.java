/** Makes a node's final GRES records from its configuration and what was detected, exactly as Slurm 26.05 does. */
@NullMarked
package dev.kgres.core.normalize;

import org.jspecify.annotations.NullMarked;
