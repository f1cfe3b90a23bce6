package dev.kgres.plugin;

import dev.kgres.core.hardware.Attachment;
import dev.kgres.core.hardware.CpuSet;
import dev.kgres.core.hardware.Gpu;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.hardware.PciAddress;
import dev.kgres.core.hardware.Topology;
import dev.kgres.core.hardware.Vendor;
import java.util.List;
import java.util.stream.IntStream;

/** Small machines whose GPUs are easy to name: GPU-0 is /dev/nvidia0, and sits on NUMA node 0. */
public final class Machines {
    private Machines() {}

    public static Hardware withGpus(int count) {
        return withGpusNumbered(IntStream.range(0, count).toArray());
    }

    public static Hardware withGpusNumbered(int... numbers) {
        return Hardware.of(
                Topology.regular(2, 4, 1),
                IntStream.of(numbers).mapToObj(Machines::gpu).toList());
    }

    private static Gpu gpu(int number) {
        int socket = number % 2;
        Attachment place = new Attachment(
                new PciAddress(0, number + 1, 0, 0),
                List.of(),
                CpuSet.of(IntStream.range(4 * socket, 4 * socket + 4)),
                socket);
        return new Gpu(
                Vendor.NVIDIA,
                "NVIDIA A100",
                "GPU-" + number,
                "/dev/nvidia" + number,
                List.of(),
                place,
                List.of(),
                0,
                null,
                Gpu.Facts.UNKNOWN);
    }
}
