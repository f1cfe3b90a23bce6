/** How commands write: results to standard output, all else to standard error, and colour only on a terminal. */
@NullMarked
package dev.kgres.cli.output;

import org.jspecify.annotations.NullMarked;
