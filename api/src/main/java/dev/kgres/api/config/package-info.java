/**
 * From a GresConfig to one node's spec, and from that to core: reading and writing the files, validation, and which
 * config has a node.
 */
@NullMarked
package dev.kgres.api.config;

import org.jspecify.annotations.NullMarked;
