/** {@code kgres try}: the real plugin against the embedded kubelet, with nothing to install. */
@NullMarked
package dev.kgres.cli.trial;

import org.jspecify.annotations.NullMarked;
