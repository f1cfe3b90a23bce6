package dev.kgres.core.normalize;

import java.util.Comparator;

/** The orders that Slurm puts GPUs in. All its sorts are stable. */
final class GpuOrder {
    /** Naturally by the text of their files; GPUs without files last. */
    static final Comparator<GresRecord> BY_FILE = Comparator.comparing((GresRecord gpu) -> !gpu.hasFiles())
            .thenComparing(gpu -> gpu.deviceFiles().text(), GpuOrder::natural);

    /** Untyped GPUs, then the longest type names. */
    static final Comparator<GresRecord> BY_TYPE = Comparator.comparing(
                    GresRecord::type,
                    Comparator.nullsFirst(Comparator.comparingInt(String::length)
                            .reversed()
                            .thenComparing(Comparator.naturalOrder())))
            .thenComparing((one, other) -> one.type() == null ? 0 : BY_FILE.compare(one, other));

    /** By the place of -1 in their links, which is PCI order; GPUs without links last. */
    static final Comparator<GresRecord> FINAL = Comparator.comparing(
                    GresRecord::links, Comparator.nullsLast(Comparator.comparingInt(Links::position)))
            .thenComparing(BY_FILE);

    private GpuOrder() {}

    /** Runs of digits compare as numbers, unless one starts with 0: those compare digit by digit. */
    static int natural(String one, String other) {
        int at = 0;
        while (at < one.length() && at < other.length()) {
            String digits = digitsAt(one, at);
            String otherDigits = digitsAt(other, at);
            int order;
            if (digits.isEmpty() || otherDigits.isEmpty()) {
                order = Character.compare(one.charAt(at), other.charAt(at));
            } else if (digits.startsWith("0")
                    || otherDigits.startsWith("0")
                    || digits.length() == otherDigits.length()) {
                order = digits.compareTo(otherDigits);
            } else {
                order = Integer.compare(digits.length(), otherDigits.length());
            }
            if (order != 0) {
                return order;
            }
            at += Math.max(1, digits.length());
        }
        return Integer.compare(one.length(), other.length());
    }

    private static String digitsAt(String text, int start) {
        int end = start;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        return text.substring(start, end);
    }
}
