/** {@code kgres env}: the variables and device files that an allocation gives, from the code that Allocate runs. */
@NullMarked
package dev.kgres.cli.env;

import org.jspecify.annotations.NullMarked;
