package dev.kgres.cli.cluster;

import static dev.kgres.cli.cluster.ClusterCode.DEVICE_NOT_ON_NODE;

import dev.kgres.api.DeviceStatus;
import dev.kgres.api.GresNode;
import dev.kgres.api.GresNodeSpec;
import dev.kgres.api.GresNodeStatus;
import dev.kgres.api.hardware.GpuSpec;
import dev.kgres.core.finding.RefusedException;
import dev.kgres.core.resource.DeviceIds;
import java.util.List;
import java.util.stream.Stream;

/** Works out which devices the word DEVICE means on a node. */
final class NamedDevices {
    static final String HELP = "Its ID, NAME:INDEX such as gpu:3, device file or PCI address. A GPU stands for all of"
            + " its shares and MIG instances.";

    private NamedDevices() {}

    /** Their IDs, at least one. A device that is drained counts even if the node no longer reports it. */
    static List<String> ids(GresNode node, String word) {
        List<String> ids = Stream.concat(
                        devices(node, word).stream().map(DeviceStatus::id),
                        node.getSpec().drains().stream()
                                .map(GresNodeSpec.Drain::device)
                                .filter(word::equalsIgnoreCase))
                .distinct()
                .toList();
        if (ids.isEmpty()) {
            String name = node.getMetadata().getName();
            throw new RefusedException(DEVICE_NOT_ON_NODE.finding(
                    name + " reports no device " + word + ".",
                    "Give an ID, NAME:INDEX or file that kgres status " + name + " shows."));
        }
        return ids;
    }

    static List<DeviceStatus> devices(GresNode node, String word) {
        GresNodeStatus status = node.getStatus();
        if (status == null) {
            return List.of();
        }
        String id = DeviceIds.deviceOf(word);
        List<String> files = Stream.concat(
                        Stream.of(word),
                        gpus(status)
                                .filter(gpu -> id.equalsIgnoreCase(gpu.uuid()) || id.equalsIgnoreCase(gpu.pci()))
                                .map(GpuSpec::file))
                .toList();
        return status.devices().stream()
                .filter(device -> id.equalsIgnoreCase(device.id())
                        || word.equalsIgnoreCase(place(device))
                        || device.files().stream().anyMatch(files::contains))
                .toList();
    }

    static String place(DeviceStatus device) {
        return device.name() + ":" + device.index();
    }

    private static Stream<GpuSpec> gpus(GresNodeStatus status) {
        return Stream.ofNullable(status.hardware())
                .flatMap(hardware -> Stream.ofNullable(hardware.gpus()))
                .flatMap(List::stream);
    }
}
