/** Finds a node's hardware through NVML, sysfs and procfs, or takes it from a profile. */
@NullMarked
package dev.kgres.plugin.detect;

import org.jspecify.annotations.NullMarked;
