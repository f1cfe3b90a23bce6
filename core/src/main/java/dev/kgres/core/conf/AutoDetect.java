package dev.kgres.core.conf;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Which detection normalization uses. */
public enum AutoDetect {
    /** The first of the others that finds a device. */
    FULL,
    NVML,
    NVIDIA,
    RSMI,
    ONEAPI,
    NRT,
    OFF;

    private static final List<AutoDetect> MATCHED_BY_SUBSTRING = List.of(FULL, NVML, RSMI, ONEAPI, NRT, NVIDIA);

    /** Reads gres.conf's value as Slurm does: the first word that it contains, or exactly "off". */
    public static Optional<AutoDetect> parse(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        return lower.equals(OFF.word())
                ? Optional.of(OFF)
                : MATCHED_BY_SUBSTRING.stream()
                        .filter(value -> lower.contains(value.word()))
                        .findFirst();
    }

    static List<String> words() {
        return Arrays.stream(values()).map(AutoDetect::word).toList();
    }

    /** The spelling in gres.conf. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
