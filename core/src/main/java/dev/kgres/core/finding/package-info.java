/** Problems and surprises as data, so that the CLI, the status and the log all show the same one. */
@NullMarked
package dev.kgres.core.finding;

import org.jspecify.annotations.NullMarked;
