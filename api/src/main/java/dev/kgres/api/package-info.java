/**
 * The two custom resources, GresConfig and GresNode, and their parts. The CRDs are generated from these classes, so
 * each field carries its description and its limits.
 */
@NullMarked
package dev.kgres.api;

import org.jspecify.annotations.NullMarked;
