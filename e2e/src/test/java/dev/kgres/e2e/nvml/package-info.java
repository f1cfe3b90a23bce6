/** A machine for tests, made of the stand-in NVML and trees like sysfs and procfs, and the tests of detection on it. */
@NullMarked
package dev.kgres.e2e.nvml;

import org.jspecify.annotations.NullMarked;
