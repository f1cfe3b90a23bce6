package dev.kgres.core.normalize;

import dev.kgres.core.conf.Gres;
import dev.kgres.core.conf.GresNames;
import dev.kgres.core.conf.Report;
import dev.kgres.core.finding.Finding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What must hold for the list as a whole. */
final class FinalChecks {
    private FinalChecks() {}

    static Finding missing(String file) {
        return NormalizeCode.FILE_MISSING
                .finding(
                        file + " does not exist.",
                        "Check the name, and that the driver is loaded and has made its files.")
                .on(file);
    }

    /** Slurm refuses a listed file that is missing, but only logs a detected one. */
    static void filesExist(List<GresRecord> records, Predicate<String> fileExists, Report report) {
        records.stream()
                .flatMap(record -> record.files().stream())
                .filter(fileExists.negate())
                .forEach(file -> report.add(missing(file)));
    }

    /** Slurm refuses a file that a name has twice, but overlooks devices with several files. */
    static void noDuplicates(List<GresRecord> records, Report report) {
        record Identity(String name, Set<String> files) {}
        Map<Identity, GresRecord> seen = new HashMap<>();
        for (GresRecord record : records) {
            for (GresRecord device : record.isOneDevice() ? List.of(record) : record.perFile(1)) {
                GresRecord earlier = seen.putIfAbsent(new Identity(device.name(), Set.copyOf(device.files())), device);
                if (earlier != null && device.isOneDevice()) {
                    report.add(duplicate(device, earlier));
                } else if (earlier != null) {
                    report.refuse(duplicate(device, earlier));
                }
            }
        }
    }

    private static Finding duplicate(GresRecord device, GresRecord earlier) {
        String file = device.deviceFiles().text();
        boolean byDetection = device.source() == null || earlier.source() == null;
        return NormalizeCode.FILE_DUPLICATE
                .finding(
                        file + " is a " + device.name() + " twice: from " + origin(earlier) + " and from "
                                + origin(device) + ".",
                        byDetection
                                ? "Make the line's Type= and File= agree with what is detected."
                                : "List each file once.")
                .at(device.source() != null ? device.source() : earlier.source())
                .on(file);
    }

    private static String origin(GresRecord device) {
        return Objects.toString(device.source(), "detection");
    }

    /** NVML reports a GPU whole if it is in MIG mode and has no instances, yet nothing can run on it. */
    static void noMigParents(List<GresRecord> records, Report report) {
        records.stream()
                .filter(record -> record.is(GresNames.GPU) && record.has(Flag.MIG) && !record.isOneDevice())
                .forEach(gpu -> report.add(NormalizeCode.MIG_WITHOUT_INSTANCES
                        .finding(
                                gpu.deviceFiles() + " is in MIG mode but has no instances, so nothing can run on it.",
                                "Create instances, or turn MIG mode off.")
                        .on(gpu.deviceFiles().text())));
    }

    /** Slurm's controller drains a node that has fewer than {@code Gres=} says. */
    static void reaches(Gres.Entry entry, List<GresRecord> records, List<DetectedGpu> detected, Report report) {
        List<GresRecord> named =
                records.stream().filter(record -> record.is(entry.name())).toList();
        // Slurm tops up a name's devices with units that have no file, and that no pod could be given.
        boolean needsFiles = named.stream().anyMatch(GresRecord::hasFiles);
        long found = named.stream()
                .filter(record -> isOfType(record, entry.type()) && record.hasFiles() == needsFiles)
                .mapToLong(GresRecord::count)
                .reduce(0, (sum, count) -> sum + Math.min(count, entry.count() - sum));
        if (found < entry.count()) {
            report.add(NormalizeCode.COUNT_BELOW_GRES.finding(
                    "The node must have " + entry.count() + " " + entry.label() + ", but has " + found + ".",
                    entry.name().equals(GresNames.GPU)
                            ? gpuFix(entry, detected)
                            : "Make the lines give that many, or lower the count in gres."));
        }
    }

    /** Shares take their GPU's type, whatever {@code Gres=} calls them. */
    private static boolean isOfType(GresRecord record, @Nullable String type) {
        return type == null || GresNames.isShared(record.name()) || type.equalsIgnoreCase(record.type());
    }

    private static String gpuFix(Gres.Entry entry, List<DetectedGpu> detected) {
        Map<String, Long> models = detected.stream()
                .collect(Collectors.groupingBy(
                        gpu -> Objects.toString(gpu.model(), "gpu"), TreeMap::new, Collectors.counting()));
        String found = models.entrySet().stream()
                .map(model -> model.getValue() + " " + model.getKey())
                .collect(Collectors.joining(", ", "Detection found ", ". "));
        boolean mig = MigType.isOne(entry.label()) || models.keySet().stream().anyMatch(MigType::isOne);
        return (models.isEmpty() ? "" : found)
                + (mig
                        ? "If the MIG layout has changed, restore it or make gres follow it."
                        : "Look for a GPU that has failed or was dropped, or lower the count in gres.");
    }
}
