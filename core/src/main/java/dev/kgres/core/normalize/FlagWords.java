package dev.kgres.core.normalize;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a {@code Flags=} value says. Slurm looks for each word anywhere in it, ignoring case and all else. */
record FlagWords(Set<Flag> flags, boolean noGpuEnv, boolean allSharing) {
    private static final String NO_GPU_ENV = "no_gpu_env";
    private static final String ALL_SHARING = "all_sharing";
    private static final Map<String, Flag> FLAGS = Map.of(
            "CountOnly", Flag.COUNT_ONLY,
            "explicit", Flag.EXPLICIT,
            "nvidia_gpu_env", Flag.ENV_NVML,
            "amd_gpu_env", Flag.ENV_RSMI,
            "intel_gpu_env", Flag.ENV_ONEAPI,
            "opencl_env", Flag.ENV_OPENCL,
            "env_uuid", Flag.UUID,
            "one_sharing", Flag.ONE_SHARING);

    static final List<String> WORDS = Stream.concat(FLAGS.keySet().stream(), Stream.of(NO_GPU_ENV, ALL_SHARING))
            .sorted()
            .toList();

    static FlagWords parse(String text) {
        Set<Flag> flags = EnumSet.noneOf(Flag.class);
        FLAGS.forEach((word, flag) -> {
            if (mentions(text, word)) {
                flags.add(flag);
            }
        });
        return new FlagWords(flags, mentions(text, NO_GPU_ENV), mentions(text, ALL_SHARING));
    }

    static Stream<String> unknownIn(String text) {
        return Stream.of(text.split("[,\\s]+"))
                .filter(item -> !item.isEmpty() && WORDS.stream().noneMatch(word -> mentions(item, word)));
    }

    boolean namesVendor() {
        return !Collections.disjoint(flags, Flag.VENDORS);
    }

    private static boolean mentions(String text, String word) {
        return text.toLowerCase(Locale.ROOT).contains(word.toLowerCase(Locale.ROOT));
    }
}
