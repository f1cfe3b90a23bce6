package dev.kgres.core.conf;

import dev.kgres.core.finding.SourceLine;
import org.jspecify.annotations.Nullable;

/**
 * A line of gres.conf split into its keys, with the values still as written, since Slurm does not validate other
 * nodes' lines. gres.conf text and YAML {@code lines} both become these.
 */
public record ConfLine(
        SourceLine source,
        @Nullable String nodeName,
        @Nullable String autoDetect,
        @Nullable String name,
        @Nullable String type,
        @Nullable String file,
        @Nullable String multipleFiles,
        @Nullable String count,
        @Nullable String cores,
        @Nullable String links,
        @Nullable String flags) {}
