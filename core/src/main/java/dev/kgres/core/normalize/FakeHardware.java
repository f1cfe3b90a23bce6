package dev.kgres.core.normalize;

import dev.kgres.core.hardware.Attachment;
import dev.kgres.core.hardware.CpuSet;
import dev.kgres.core.hardware.Gpu;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.hardware.MigInstance;
import dev.kgres.core.hardware.Topology;
import dev.kgres.core.hardware.Vendor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Works back from the lines of {@code fake_gpus.conf} to the machine that they describe. */
final class FakeHardware {
    private FakeHardware() {}

    static Hardware of(List<DetectedGpu> detected, Topology topology) {
        Map<String, List<GresRecord>> byGpuFile = detected.stream()
                .map(DetectedGpu::record)
                .filter(GresRecord::hasFiles)
                .sorted(GpuOrder.FINAL)
                .collect(Collectors.groupingBy(
                        record -> record.files().get(0), LinkedHashMap::new, Collectors.toList()));
        List<Gpu> gpus = new ArrayList<>();
        for (List<GresRecord> records : byGpuFile.values()) {
            GresRecord first = records.get(0);
            Attachment attachment = attachment(first, topology);
            gpus.add(
                    isMigInstance(first)
                            ? migParent(
                                    records.stream()
                                            .filter(FakeHardware::isMigInstance)
                                            .toList(),
                                    attachment)
                            : whole(first, attachment, lanes(first, gpus.size(), byGpuFile.size())));
        }
        return Hardware.of(topology, gpus);
    }

    private static boolean isMigInstance(GresRecord record) {
        return record.isOneDevice() && MigType.isOne(model(record));
    }

    private static Gpu whole(GresRecord record, Attachment attachment, List<Integer> lanes) {
        String file = record.files().get(0);
        return new Gpu(
                record.vendor(),
                model(record),
                record.uniqueId(),
                file,
                laterFiles(record),
                attachment,
                lanes,
                0,
                null,
                Gpu.Facts.UNKNOWN);
    }

    private static Gpu migParent(List<GresRecord> records, Attachment attachment) {
        List<MigInstance> instances = new ArrayList<>();
        for (GresRecord record : records) {
            String profile = MigType.parse(model(record)).orElseThrow().profile();
            String lastFile = record.files().get(record.files().size() - 1);
            String id =
                    Objects.requireNonNullElse(record.uniqueId(), lastFile.substring(lastFile.lastIndexOf('/') + 1));
            instances.add(new MigInstance(id, profile, instances.size(), 0, laterFiles(record), null));
        }
        GresRecord first = records.get(0);
        String model = MigType.parse(model(first)).orElseThrow().model();
        return new Gpu(
                Vendor.NVIDIA,
                model,
                null,
                first.files().get(0),
                List.of(),
                attachment,
                List.of(),
                0,
                List.copyOf(instances),
                Gpu.Facts.UNKNOWN);
    }

    private static String model(GresRecord record) {
        return Objects.toString(record.type(), "");
    }

    private static List<String> laterFiles(GresRecord record) {
        return record.files().subList(1, record.files().size());
    }

    private static Attachment attachment(GresRecord record, Topology topology) {
        CpuSet cpus = record.cores() == null ? null : record.cores().cpus();
        List<Integer> numaNodes = cpus == null ? List.of() : topology.numaNodesOf(cpus);
        return new Attachment(null, List.of(), cpus, numaNodes.size() == 1 ? numaNodes.get(0) : null);
    }

    /** A line's links describe the machine only if they count the same GPUs. */
    private static List<Integer> lanes(GresRecord record, int position, int gpuCount) {
        Links links = record.links();
        return links != null && links.position() == position && links.lanes().size() == gpuCount
                ? links.lanes()
                : List.of();
    }
}
