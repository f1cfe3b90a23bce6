package dev.kgres.core.normalize;

import dev.kgres.core.finding.Code;
import dev.kgres.core.finding.Severity;

/** What can be wrong with a node's GRES, or surprising in Slurm's answer. */
public enum NormalizeCode implements Code {
    NAME_MISSING(Severity.WARNING, "A line has no `Name`, and is ignored."),
    NAME_UNKNOWN(Severity.WARNING, "A line's `Name` is not in `GresTypes`, and the line is ignored."),
    NAME_CASE(Severity.WARNING, "A line's `Name` differs from `GresTypes` in letter case."),
    FILE_MISSING(Severity.ERROR, "A device file does not exist."),
    FILE_DUPLICATE(Severity.ERROR, "Two devices of one name have the same file."),
    FILES_INVALID(Severity.ERROR, "`File` is empty, `MultipleFiles` has only one file, or a line has both."),
    TOO_MANY_FILES(Severity.ERROR, "A node lists more than 1,024 files for one name."),
    COUNT_DIFFERS_FROM_FILES(Severity.ERROR, "`Count` is not the number of the line's devices."),
    FLAG_UNKNOWN(Severity.WARNING, "A word in `Flags` is unknown, and is ignored."),
    FLAGS_CONFLICT(
            Severity.ERROR, "Env flags differ between lines of one name, or `no_gpu_env` stands beside another."),
    COUNT_ONLY_BUILT_IN(
            Severity.WARNING, "`CountOnly` turns off detection for `gpu`, or sharing for `shard` or `mps`."),
    UUID_UNKNOWN(Severity.WARNING, "`env_uuid` is set on a GPU whose UUID was not detected."),
    CORES_MALFORMED(Severity.WARNING, "`Cores` is no list of ascending ranges, and is read loosely."),
    CORES_OUT_OF_RANGE(Severity.WARNING, "`Cores` names cores that the node lacks."),
    CORES_ARE_THREADS(Severity.WARNING, "`Cores` seems to hold the kernel's CPU numbers, which count threads."),
    CORES_MISMATCH(Severity.ERROR, "A GPU's `Cores` differ from the detected ones, so it is dropped."),
    LINKS_INVALID(Severity.WARNING, "`Links` is no list of numbers with one `-1`, and is ignored."),
    LINKS_EMPTY_FIELD(Severity.WARNING, "`Links` has an empty field, which shifts the numbers after it."),
    LINKS_MISMATCH(Severity.ERROR, "A GPU's `Links` differ from the detected ones, so it is dropped."),
    LINES_MIXED(Severity.ERROR, "Some lines of one name have `Type` or `File`, and others do not."),
    LINES_DUPLICATE(Severity.ERROR, "A name has several lines, and neither `Type` nor `File` tells them apart."),
    SURPLUS_IGNORED(Severity.WARNING, "A line has more than `Gres=` gives the node, and the surplus is cut."),
    TYPE_STRIPPED(Severity.INFO, "`Gres=` has no types, so a line's `Type` is dropped."),
    GPU_WITHOUT_FILE(Severity.WARNING, "Detection is off and a GPU has no `File`, so it is dropped."),
    TYPE_MATCHES_NOTHING(Severity.WARNING, "A GPU type is part of no detected model's name."),
    TYPE_MATCHES_LONGER(Severity.WARNING, "A GPU type takes a model that it only resembles, as `l4` takes an L40S."),
    DETECTED_DATA_LOST(Severity.WARNING, "A listed GPU was detected but not matched, so it lacks the detected data."),
    GPU_NOT_DETECTED(Severity.WARNING, "A listed GPU was not detected, and is kept all the same."),
    GPU_LEFT_OUT(Severity.WARNING, "A detected GPU is not among the configured ones, and is not offered."),
    AUTODETECT_WITHOUT_GRES(Severity.WARNING, "GPUs were detected, but `Gres=` gives the node none."),
    AUTODETECT_UNSUPPORTED(Severity.WARNING, "`AutoDetect=nrt` is understood, but kgres detects no Neuron devices."),
    MIG_WITHOUT_INSTANCES(Severity.WARNING, "A GPU is in MIG mode, but has no instances."),
    SHARES_UNACCOUNTED(Severity.ERROR, "Shares in `Gres=` can be placed neither by their lines nor evenly."),
    SHARES_FILE_UNKNOWN(Severity.WARNING, "A `shard` or `mps` line names a file that is no GPU of the node."),
    SHARES_ROUNDED(Severity.WARNING, "A line's shares do not divide by its files, and the remainder is lost."),
    COUNT_BELOW_GRES(Severity.ERROR, "The node has fewer of a GRES than `Gres=` says it must."),
    FAKE_GPUS_INVALID(Severity.ERROR, "A line of `fake_gpus.conf` is malformed.");

    private final Severity severity;
    private final String meaning;

    NormalizeCode(Severity severity, String meaning) {
        this.severity = severity;
        this.meaning = meaning;
    }

    @Override
    public Severity severity() {
        return severity;
    }

    @Override
    public String meaning() {
        return meaning;
    }
}
