package dev.kgres.cli.detect;

import dev.kgres.cli.output.Output;
import dev.kgres.cli.output.Style;
import dev.kgres.cli.output.Table;
import dev.kgres.core.hardware.Attachment;
import dev.kgres.core.hardware.CpuSet;
import dev.kgres.core.hardware.Gpu;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.hardware.MigInstance;
import dev.kgres.core.hardware.Nic;
import dev.kgres.core.hardware.Topology;
import dev.kgres.core.normalize.Detection;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Hardware at a glance, with types, cores and links spelt as gres.conf wants them. */
final class HardwareTable {
    private HardwareTable() {}

    static void print(Hardware hardware, Output output) {
        Topology topology = hardware.topology();
        output.line(Style.BOLD, heading(hardware));
        output.line("Sockets: %d, cores: %d, CPUs: %d, NUMA nodes: %d"
                .formatted(
                        topology.sockets(),
                        topology.cores().size(),
                        topology.cpuCount(),
                        topology.numaNodes().size()));
        output.line("");
        if (hardware.gpus().isEmpty()) {
            output.line("No GPU was found.");
        } else {
            output.table(gpus(hardware));
        }
        if (!hardware.nics().isEmpty()) {
            output.line("");
            output.table(nics(hardware));
        }
    }

    private static String heading(Hardware hardware) {
        StringJoiner heading =
                new StringJoiner(", ").add(Objects.requireNonNullElse(hardware.machine(), "This machine"));
        if (hardware.driverVersion() != null) {
            heading.add("NVIDIA driver " + hardware.driverVersion());
        }
        if (hardware.cudaVersion() != null) {
            heading.add("CUDA " + hardware.cudaVersion());
        }
        return heading.toString();
    }

    private static Table gpus(Hardware hardware) {
        Table table = new Table("FILE", "TYPE", "MiB", "PCI", "NUMA", "CORES", "LINKS", "SWITCH LANES", "UUID");
        for (Gpu gpu : hardware.gpus()) {
            Attachment at = gpu.attachment();
            List<MigInstance> instances = gpu.migInstances();
            table.row(
                    Style.PLAIN,
                    gpu.file(),
                    Detection.typeName(gpu.model()) + (instances == null ? "" : " (MIG mode)"),
                    gpu.facts().memoryMiB(),
                    at.pci(),
                    at.numaNode(),
                    cores(at, hardware.topology()),
                    gpu.links().stream().map(String::valueOf).collect(Collectors.joining(",")),
                    gpu.switchLanes() == 0 ? null : gpu.switchLanes(),
                    gpu.uuid());
            for (MigInstance mig : Objects.requireNonNullElse(instances, List.<MigInstance>of())) {
                MigInstance.Attributes part = mig.attributes();
                table.row(
                        Style.PLAIN,
                        "  MIG " + mig.gpuInstance() + "/" + mig.computeInstance(),
                        mig.profile(),
                        part == null ? null : part.memoryMiB(),
                        null,
                        null,
                        null,
                        null,
                        null,
                        mig.uuid());
            }
        }
        return table;
    }

    private static Table nics(Hardware hardware) {
        Table table = new Table("FILE", "NIC", "PCI", "NUMA", "CORES");
        for (Nic nic : hardware.nics()) {
            Attachment at = nic.attachment();
            table.row(Style.PLAIN, nic.file(), nic.name(), at.pci(), at.numaNode(), cores(at, hardware.topology()));
        }
        return table;
    }

    private static @Nullable CpuSet cores(Attachment at, Topology topology) {
        CpuSet cpus = at.cpus();
        return cpus == null ? null : topology.coresOf(cpus);
    }
}
