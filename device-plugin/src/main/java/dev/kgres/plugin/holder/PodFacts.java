package dev.kgres.plugin.holder;

import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the API server says of a pod on this node.
 *
 * @param containers its ordinary containers, without init containers
 * @param gpuFreq its {@value #GPU_FREQ} annotation
 * @param ended whether it has succeeded or failed, and so will never start a container again
 */
public record PodFacts(
        PodName name,
        Set<String> containers,
        @Nullable String gpuFreq,
        @Nullable Instant startedAt,
        boolean ended,
        @Nullable Instant finishedAt) {

    public static final String GPU_FREQ = "kgres.dev/gpu-freq";
}
