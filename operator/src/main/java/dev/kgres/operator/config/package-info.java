/**
 * One GresConfig at a time: its validation and its status. A config acts on nodes only once its status says that its
 * generation is valid.
 */
@NullMarked
package dev.kgres.operator.config;

import org.jspecify.annotations.NullMarked;
