/**
 * The node labels of NVIDIA's GPU feature discovery, worked out from what a plugin reports, for workloads that
 * select on them.
 */
@NullMarked
package dev.kgres.operator.discovery;

import org.jspecify.annotations.NullMarked;
