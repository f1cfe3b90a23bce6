/** {@code kgres detect}: this machine's hardware, as a table or as the YAML that {@code --hardware} reads. */
@NullMarked
package dev.kgres.cli.detect;

import org.jspecify.annotations.NullMarked;
