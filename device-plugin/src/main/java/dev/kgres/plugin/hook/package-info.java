/** What happens around a holder: its prolog and clocks before it first starts, its epilog and their reset at its end. */
@NullMarked
package dev.kgres.plugin.hook;

import org.jspecify.annotations.NullMarked;
