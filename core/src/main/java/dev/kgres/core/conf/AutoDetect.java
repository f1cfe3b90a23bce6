package dev.kgres.core.conf;

/** Which detection normalization uses. */
public enum AutoDetect {
    /** The first of the others that finds a device. */
    FULL,
    NVML,
    NVIDIA,
    RSMI,
    ONEAPI,
    NRT,
    OFF
}
