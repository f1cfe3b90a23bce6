/** What an administrator asked of one node, parsed and typed: Slurm's part, and the choices that Kubernetes adds. */
@NullMarked
package dev.kgres.core.config;

import org.jspecify.annotations.NullMarked;
