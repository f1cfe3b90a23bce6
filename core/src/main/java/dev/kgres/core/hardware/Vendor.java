package dev.kgres.core.hardware;

/** Who made a GPU, which decides its default resource, its control files and its variable. */
public enum Vendor {
    NVIDIA,
    AMD,
    INTEL
}
