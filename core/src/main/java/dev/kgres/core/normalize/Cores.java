package dev.kgres.core.normalize;

import dev.kgres.core.hardware.CpuSet;
import dev.kgres.core.hardware.Topology;
import java.util.BitSet;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The cores near a device.
 *
 * @param text abstract core numbers, as they were written
 * @param cpus the same cores by the kernel's CPU numbers; null if the node lacks some, or its topology is unknown
 */
public record Cores(String text, @Nullable CpuSet cpus) {
    private static final Pattern IGNORED = Pattern.compile("[^-,\\d]");
    private static final Pattern STEPPED = Pattern.compile("(\\d{1,5})-(\\d{1,5}):(\\d{1,5})");

    static Cores parse(String text, @Nullable Topology topology) {
        if (topology == null) {
            return new Cores(text, null);
        }
        return new Cores(
                text,
                numbers(text)
                        .filter(cores -> cores.end() <= topology.cores().size())
                        .map(topology::cpusOf)
                        .orElse(null));
    }

    /** Whether the text is a plain list of ascending ranges, in brackets or not. */
    static boolean isWellFormed(String text) {
        boolean bracketed = text.startsWith("[") && text.endsWith("]");
        return CpuSet.parse(bracketed ? text.substring(1, text.length() - 1) : text)
                .isPresent();
    }

    /**
     * The numbers that Slurm reads from a list. It skips foreign characters, takes a missing number for 0 and a
     * descending range for nothing. Empty if a number is beyond any machine.
     */
    static Optional<CpuSet> numbers(String text) {
        if (text.contains(":")) {
            return stepped(text);
        }
        BitSet numbers = new BitSet();
        if (!text.isEmpty() && !text.startsWith(",")) {
            for (String range : IGNORED.matcher(text).replaceAll("").split(",", -1)) {
                String[] ends = range.split("-", -1);
                int first = number(ends[Math.max(0, ends.length - 2)]);
                int last = number(ends[ends.length - 1]);
                if (Math.max(first, last) >= CpuSet.LIMIT) {
                    return Optional.empty();
                }
                numbers.set(first, Math.max(first, last + 1));
            }
        }
        return Optional.of(CpuSet.of(numbers.stream()));
    }

    private static int number(String digits) {
        return digits.length() > 9 ? CpuSet.LIMIT : Integer.parseInt("0" + digits);
    }

    /** {@code first-end:step}, whose end Slurm leaves out. */
    private static Optional<CpuSet> stepped(String text) {
        Matcher m = STEPPED.matcher(text);
        if (!m.matches()) {
            return Optional.empty();
        }
        int first = number(m.group(1));
        int end = number(m.group(2));
        int step = number(m.group(3));
        return step == 0 || end < first
                ? Optional.empty()
                : Optional.of(CpuSet.of(IntStream.iterate(first, n -> n < end, n -> n + step)));
    }

    @Override
    public String toString() {
        return text;
    }
}
