/**
 * The operator's view of the cluster, and its one way to write there. Of each object only a small digest is kept, so
 * that 5,000 nodes fit in memory and a heartbeat changes nothing.
 */
@NullMarked
package dev.kgres.operator.cluster;

import org.jspecify.annotations.NullMarked;
