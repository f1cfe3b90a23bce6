package dev.kgres.core.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which devices are offered, and under which names.
 *
 * @param exclude device files, UUIDs or PCI addresses to keep out
 * @param sharedDevices the GPUs offered as shares; null for all that have any
 * @param spanShares whether one container's shares may lie on several GPUs
 * @param resourceNames from {@code name} or {@code name:type} to a resource name
 */
public record Offering(
        List<String> exclude,
        @Nullable List<String> sharedDevices,
        boolean spanShares,
        SharePlacement sharePlacement,
        Map<String, String> resourceNames) {

    public static final Offering DEFAULT = new Offering(List.of(), null, false, SharePlacement.SPREAD, Map.of());

    /** Whether new shares go to the busiest GPU that has room, or to the idlest. */
    public enum SharePlacement {
        SPREAD,
        PACK
    }
}
