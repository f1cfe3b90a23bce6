package dev.kgres.plugin.probe;

import org.jspecify.annotations.Nullable;

/** News of the hardware. A signal says what happened; its consumer decides what follows. */
public sealed interface Signal {

    /**
     * The driver reported an Xid; {@link XidCatalogue} says what it means.
     *
     * @param gpuInstance the MIG GPU instance that it is confined to, or null for the whole GPU
     */
    record Xid(String gpuUuid, @Nullable Integer gpuInstance, int xid) implements Signal {}

    /** An uncorrectable ECC error, or a recovery action that the driver asks for. The GPU needs a reset. */
    record Fault(String gpuUuid, String reason) implements Signal {}

    /** One probe's result. The problem is null if the GPU answered. */
    record Probed(String gpuUuid, @Nullable String problem) implements Signal {}

    /** The driver had asked for a recovery action, and no longer does. */
    record WasReset(String gpuUuid) implements Signal {}

    /** A new scan would find other GPUs or MIG instances. Repeats with each probe until the watch is replaced. */
    record LayoutChanged() implements Signal {}
}
