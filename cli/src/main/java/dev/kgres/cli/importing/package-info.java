/** {@code kgres import}, and its reading of a Slurm site's slurm.conf, gres.conf and cgroup.conf. */
@NullMarked
package dev.kgres.cli.importing;

import org.jspecify.annotations.NullMarked;
