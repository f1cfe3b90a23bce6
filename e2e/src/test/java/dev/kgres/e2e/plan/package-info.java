/** {@code kgres plan --cluster} against a real API server. */
@NullMarked
package dev.kgres.e2e.plan;

import org.jspecify.annotations.NullMarked;
