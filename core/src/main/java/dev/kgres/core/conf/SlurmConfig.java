package dev.kgres.core.conf;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Slurm's files say about one node.
 *
 * @param gres slurm.conf's {@code Gres=}: empty for nothing, null to take it from the lines or from detection
 * @param gresTypes slurm.conf's {@code GresTypes=}; null for the names in use
 * @param lines the {@code Name=} lines that apply to this node, in the file's order
 */
public record SlurmConfig(
        AutoDetect autoDetect,
        @Nullable String gres,
        @Nullable String gresTypes,
        List<ConfLine> lines) {}
