package dev.kgres.core.hardware;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a device sits in the machine.
 *
 * @param bridges the PCI root complex and the bridges above the device, outermost first; empty if unknown
 * @param cpus the nearby CPUs, by the kernel's numbers
 */
public record Attachment(
        @Nullable PciAddress pci,
        List<String> bridges,
        @Nullable CpuSet cpus,
        @Nullable Integer numaNode) {
    public static final Attachment UNKNOWN = new Attachment(null, List.of(), null, null);
}
