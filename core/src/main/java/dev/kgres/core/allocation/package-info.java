/** Allocate as a pure function: from device IDs to the variables, files and mounts that a container gets. */
@NullMarked
package dev.kgres.core.allocation;

import org.jspecify.annotations.NullMarked;
