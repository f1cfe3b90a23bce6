package dev.kgres.plugin.detect;

import dev.kgres.core.hardware.Gpu;
import dev.kgres.core.hardware.Vendor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads AMD's and Intel's GPUs from their render nodes in sysfs. */
final class DrmGpus {
    private DrmGpus() {}

    static List<FoundGpu> read(Path sysRoot) {
        List<FoundGpu> gpus = new ArrayList<>();
        for (Path node :
                KernelFiles.numbered(sysRoot.resolve("class/drm"), "renderD").values()) {
            PciDevice device = new PciDevice(node.resolve("device"));
            // Slurm reports no lanes for these vendors, only each GPU's own position.
            device.vendor()
                    .filter(vendor -> vendor != Vendor.NVIDIA)
                    .ifPresent(vendor -> gpus.add(new FoundGpu(gpu(vendor, node, device), List.of())));
        }
        return gpus;
    }

    private static Gpu gpu(Vendor vendor, Path node, PciDevice device) {
        List<String> cards = KernelFiles.numbered(device.folder().resolve("drm"), "card").values().stream()
                .map(card -> "/dev/dri/" + card.getFileName())
                .toList();
        Long memoryMiB = KernelFiles.number(device.folder().resolve("mem_info_vram_total"))
                .map(bytes -> bytes >> 20)
                .orElse(null);
        return new Gpu(
                vendor,
                device.attribute("product_name")
                        .orElseGet(
                                () -> model(vendor, device.attribute("device").orElse(""))),
                device.attribute("unique_id").orElse(null),
                "/dev/dri/" + node.getFileName(),
                cards,
                device.attachment(),
                List.of(),
                0,
                null,
                new Gpu.Facts(
                        memoryMiB,
                        device.driver().orElse(null),
                        null,
                        null,
                        null,
                        device.mode().orElse(null)));
    }

    /** Only AMD's server cards tell sysfs their name. Intel's data centre GPUs are known here by their PCI ID. */
    private static String model(Vendor vendor, String deviceId) {
        if (vendor == Vendor.AMD) {
            return ("AMD GPU " + deviceId).strip();
        }
        return switch (deviceId) {
            case "0x0bd5" -> "Intel(R) Data Center GPU Max 1550";
            case "0x0bda" -> "Intel(R) Data Center GPU Max 1100";
            case "0x56c0" -> "Intel(R) Data Center GPU Flex 170";
            case "0x56c1" -> "Intel(R) Data Center GPU Flex 140";
            default -> ("Intel GPU " + deviceId).strip();
        };
    }
}
