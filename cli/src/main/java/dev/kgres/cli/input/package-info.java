/** The options that say which configuration meets which hardware, shared by the commands that plan a node. */
@NullMarked
package dev.kgres.cli.input;

import org.jspecify.annotations.NullMarked;
