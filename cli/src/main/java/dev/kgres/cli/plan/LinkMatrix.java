package dev.kgres.cli.plan;

import dev.kgres.cli.output.Output;
import dev.kgres.cli.output.Style;
import dev.kgres.cli.output.Table;
import dev.kgres.core.conf.GresNames;
import dev.kgres.core.device.Device;
import dev.kgres.core.placement.Affinity;
import dev.kgres.core.plan.Plan;
import java.util.List;
import java.util.stream.Stream;

/** What placement knows of each pair of GPUs, in the words of {@code nvidia-smi topo}. */
final class LinkMatrix {
    private LinkMatrix() {}

    static void print(Plan plan, Output output) {
        List<Device> gpus = plan.devicesNamed(GresNames.GPU);
        if (gpus.isEmpty()) {
            return;
        }
        Table table = new Table(Stream.concat(Stream.of("LINKS"), gpus.stream().map(Device::label))
                .toArray(String[]::new));
        for (Device gpu : gpus) {
            table.row(
                    Style.PLAIN,
                    Stream.concat(Stream.of(gpu.label()), gpus.stream().map(other -> link(gpu, other)))
                            .toArray());
        }
        output.line("");
        output.table(table);
        output.line(Style.DIM, "NVn: n lanes. MIG: one card. PIX, PXB: one or several PCIe switches.");
        output.line(Style.DIM, "PHB: one host bridge. NODE: one NUMA node. SYS: farther, or unknown.");
    }

    private static String link(Device a, Device b) {
        if (a.index() == b.index()) {
            return "X";
        }
        int lanes = Affinity.lanes(a, b);
        if (lanes > 0) {
            return "NV" + lanes;
        }
        return switch (Affinity.closeness(a, b)) {
            case SAME_CARD -> "MIG";
            case ONE_SWITCH -> "PIX";
            case SEVERAL_SWITCHES -> "PXB";
            case SAME_HOST_BRIDGE -> "PHB";
            case SAME_NUMA_NODE -> "NODE";
            case OTHER_NUMA_NODE -> "SYS";
        };
    }
}
