package dev.kgres.core.conf;

import java.util.List;

/** The GRES names that Slurm has rules of its own for. Any other name is a generic GRES. */
public final class GresNames {
    public static final String GPU = "gpu";
    public static final String SHARD = "shard";
    public static final String MPS = "mps";
    public static final String NIC = "nic";

    public static final List<String> BUILT_IN = List.of(GPU, SHARD, MPS, NIC);

    private GresNames() {}

    /** Whether this GRES is made of shares of GPUs. */
    public static boolean isShared(String name) {
        return name.equals(SHARD) || name.equals(MPS);
    }
}
