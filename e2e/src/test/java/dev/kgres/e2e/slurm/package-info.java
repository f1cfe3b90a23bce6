/** Runs generated configurations through a real slurmd and through kgres, and compares their answers. */
@NullMarked
package dev.kgres.e2e.slurm;

import org.jspecify.annotations.NullMarked;
