package dev.kgres.core.hardware;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's hardware.
 *
 * @param gpus in the driver's order, which is PCI order within a vendor
 * @param machine the DMI product name
 * @param driverVersion NVIDIA's, such as 570.86.15
 * @param cudaVersion the newest that the driver supports, such as 12.8
 */
public record Hardware(
        Topology topology,
        List<Gpu> gpus,
        List<Nic> nics,
        @Nullable String machine,
        @Nullable String driverVersion,
        @Nullable String cudaVersion) {

    public static Hardware of(Topology topology, List<Gpu> gpus) {
        return new Hardware(topology, List.copyOf(gpus), List.of(), null, null, null);
    }
}
