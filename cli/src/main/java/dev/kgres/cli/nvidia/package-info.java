/** Turns the config file of NVIDIA's device plugin into GresConfigs that offer the same names and IDs. */
@NullMarked
package dev.kgres.cli.nvidia;

import org.jspecify.annotations.NullMarked;
