/** The kubelet's side of the device-plugin protocol, over real sockets, for {@code kgres try}, tests and benchmarks. */
@NullMarked
package dev.kgres.kubelet;

import org.jspecify.annotations.NullMarked;
