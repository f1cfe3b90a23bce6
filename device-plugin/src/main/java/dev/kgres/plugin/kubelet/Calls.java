package dev.kgres.plugin.kubelet;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What all resources' servers share. */
public record Calls(RecentAllocations recent, RpcTimes times, PreStart preStart) {

    @FunctionalInterface
    public interface PreStart {
        /** Returns at once. The result completes when the container may start, or fails with a {@link Refusal}. */
        CompletableFuture<?> prepare(String resource, List<String> ids);
    }
}
