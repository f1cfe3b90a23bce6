package dev.kgres.core.normalize;

import java.util.Set;

/** A flag of a record, in the order that Slurm prints them. */
public enum Flag {
    COUNT_ONLY,
    EXPLICIT,
    HAS_FILE,
    HAS_TYPE,
    ENV_NVML,
    /** Vendor variables hold UUIDs, not numbers. */
    UUID,
    ENV_RSMI,
    ENV_ONEAPI,
    ENV_OPENCL,
    /** No env flag was configured. */
    ENV_DEFAULT,
    SHARED,
    ONE_SHARING,
    MIG;

    /** The flags that each turn one vendor's variable on. */
    static final Set<Flag> VENDORS = Set.of(ENV_NVML, ENV_RSMI, ENV_ONEAPI, ENV_OPENCL);

    /** Slurm's spelling. */
    public String label() {
        return switch (this) {
            case COUNT_ONLY -> "CountOnly";
            case EXPLICIT -> "Explicit";
            default -> name();
        };
    }
}
