/** The device plugin's benchmark, beside NVIDIA's plugin. e2e/bench/run starts it, in namespaces of its own. */
@NullMarked
package dev.kgres.e2e.bench;

import org.jspecify.annotations.NullMarked;
