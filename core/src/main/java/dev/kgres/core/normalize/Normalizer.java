package dev.kgres.core.normalize;

import dev.kgres.core.conf.AutoDetect;
import dev.kgres.core.conf.Gres;
import dev.kgres.core.conf.GresNames;
import dev.kgres.core.conf.GresTypes;
import dev.kgres.core.conf.Report;
import dev.kgres.core.conf.SlurmConfig;
import dev.kgres.core.finding.Finding;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Turns a node's configuration and its detected GPUs into Slurm's final GRES list. Never throws on bad input. */
public final class Normalizer {
    private final SlurmConfig config;
    private final Report report;
    private final List<NameLines> names;
    private final Optional<List<DetectedGpu>> detected;
    private final Gres gres;

    /** Reads and checks the configuration. */
    private Normalizer(SlurmConfig config, Detection detection, Predicate<String> fileExists) {
        this.config = config;
        this.report = config.report();
        GresTypes types = GresTypes.of(config, report);
        List<GresRecord> lines = new LineRecords(types, detection.topology(), fileExists, report).read(config.lines());
        this.names =
                types.names().stream().map(name -> NameLines.of(name, lines)).toList();
        names.forEach(name -> name.check(report));
        this.detected = hasOwnRules(GresNames.GPU) ? detection.gpus(config.autoDetect()) : Optional.empty();
        String text = config.gres();
        this.gres = text != null
                ? Gres.parse(text, types, report)
                : report.attempt(null, () -> ImpliedGres.of(names, detected.orElse(List.of())))
                        .orElse(Gres.NONE);
    }

    public static Normalized normalize(SlurmConfig config, Detection detection, Predicate<String> fileExists) {
        Normalizer node = new Normalizer(config, detection, fileExists);
        List<GresRecord> records = node.report.refused() ? List.of() : node.records(fileExists);
        boolean ok = !node.report.refused();
        return new Normalized(ok, ok ? records : List.of(), node.report.findings(), node.gres);
    }

    /** All that can be said of a configuration without the node's hardware. */
    public static List<Finding> validate(SlurmConfig config) {
        Normalizer node = new Normalizer(config, Detection.none(null), file -> true);
        if (!node.report.refused()) {
            List<GresRecord> records = Budget.apply(node.gres, node.names, node.report);
            FinalChecks.noDuplicates(node.withoutShares(records), node.report);
            node.sharedNames().forEach(name -> Sharing.check(name, records, node.report));
        }
        return node.report.findings();
    }

    private List<GresRecord> records(Predicate<String> fileExists) {
        List<GresRecord> records = Budget.apply(gres, names, report);
        records = detected.isPresent() ? GpuMatching.apply(records, detected.get(), report) : undetected(records);
        FinalChecks.noDuplicates(withoutShares(records), report);
        for (String name : sharedNames()) {
            records = Sharing.apply(name, records, report);
        }
        records = records.stream()
                .filter(record -> record.hasFiles() || (record.count() > 0 && !record.is(GresNames.GPU)))
                .map(this::withoutUnknownUuid)
                .toList();
        if (!report.refused()) {
            check(records, fileExists);
        }
        return records;
    }

    private boolean hasOwnRules(String gresName) {
        return names.stream().anyMatch(name -> name.name().equals(gresName) && name.hasOwnRules());
    }

    private List<String> sharedNames() {
        return names.stream()
                .map(NameLines::name)
                .filter(name -> GresNames.isShared(name) && hasOwnRules(name))
                .toList();
    }

    private List<GresRecord> withoutShares(List<GresRecord> records) {
        List<String> shared = sharedNames();
        return records.stream()
                .filter(record -> !shared.contains(record.name()))
                .toList();
    }

    /** Without detection the records stay as they are, and nothing can give a GPU its file. */
    private List<GresRecord> undetected(List<GresRecord> records) {
        if (config.autoDetect() == AutoDetect.NRT) {
            report.add(NormalizeCode.AUTODETECT_UNSUPPORTED.finding(
                    "kgres does not detect AWS Neuron devices, so AutoDetect=nrt finds nothing.",
                    "List the devices with File=."));
        }
        records.stream()
                .filter(record -> record.is(GresNames.GPU) && !record.hasFiles() && record.count() > 0)
                .forEach(gpus -> report.add(NormalizeCode.GPU_WITHOUT_FILE
                        .finding(
                                "Neither File= nor detection gives a device file to " + gpus.count() + " "
                                        + gpus.label() + ", and a GPU without one is dropped.",
                                "List the files, or check that AutoDetect is on and the driver is loaded.")
                        .at(gpus.source())));
        return records;
    }

    private GresRecord withoutUnknownUuid(GresRecord record) {
        if (!record.has(Flag.UUID) || record.uniqueId() != null) {
            return record;
        }
        if (record.is(GresNames.GPU)) {
            report.add(NormalizeCode.UUID_UNKNOWN
                    .finding(
                            "env_uuid is set, but no UUID was detected for " + record.deviceFiles()
                                    + ", so numbers are used.",
                            "Use AutoDetect=nvml, or remove the flag.")
                    .at(record.source()));
        }
        return record.minus(Set.of(Flag.UUID));
    }

    private void check(List<GresRecord> records, Predicate<String> fileExists) {
        FinalChecks.filesExist(records, fileExists, report);
        FinalChecks.noMigParents(records, report);
        gres.entries().stream()
                // Shares that lines alone state are as many as those lines yield.
                .filter(entry -> config.gres() != null || !GresNames.isShared(entry.name()))
                .forEach(entry -> FinalChecks.reaches(entry, records, detected.orElse(List.of()), report));
    }
}
