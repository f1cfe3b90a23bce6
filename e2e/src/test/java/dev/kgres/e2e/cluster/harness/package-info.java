/**
 * The parts of the test cluster as objects: its servers, its one node, kgres's release, and pods that hold devices.
 * Every method that changes something returns once the change has taken effect.
 */
@NullMarked
package dev.kgres.e2e.cluster.harness;

import org.jspecify.annotations.NullMarked;
