/**
 * The CRDs, the operator and the cluster commands on a real API server, with Node objects and simulated plugins in
 * place of kubelets. Also the operator's scale benchmark.
 */
@NullMarked
package dev.kgres.e2e.operator;

import org.jspecify.annotations.NullMarked;
