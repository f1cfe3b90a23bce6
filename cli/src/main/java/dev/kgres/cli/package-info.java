/** The {@code kgres} command: its list of subcommands, and what all of them do on bad input. */
@NullMarked
package dev.kgres.cli;

import org.jspecify.annotations.NullMarked;
