/** The names that Kubernetes counts, and which devices each one offers, whole or as shares. */
@NullMarked
package dev.kgres.core.resource;

import org.jspecify.annotations.NullMarked;
