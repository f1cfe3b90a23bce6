/** {@code kgres plan}: what a configuration makes of a node, or would change in a cluster. */
@NullMarked
package dev.kgres.cli.plan;

import org.jspecify.annotations.NullMarked;
