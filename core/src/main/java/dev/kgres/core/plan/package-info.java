/** The whole way from a node's configuration and hardware to what it offers, as one pure function. */
@NullMarked
package dev.kgres.core.plan;

import org.jspecify.annotations.NullMarked;
