package dev.kgres.core.conf;

import dev.kgres.core.finding.RefusedException;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Slurm's counts: {@code K} to {@code P} and {@code KiB} are powers of 1024, {@code KB} powers of 1000. */
public final class Count {
    private static final String PREFIXES = "kmgtp";
    private static final Pattern FORM = Pattern.compile("\\+?(\\d*+)(?:([" + PREFIXES + "])(ib|b)?)?");
    private static final int MOST_DIGITS = 64;

    private Count() {}

    /** Throws {@link RefusedException} if the text is no count, or the count overflows. */
    public static long parse(String text) {
        return ifWellFormed(text)
                .orElseThrow(
                        () -> new RefusedException(
                                ConfCode.COUNT_INVALID.finding(
                                        Spelling.quote(text) + " is no count.",
                                        "Write a whole number, with K, M, G, T or P for powers of 1024, or KB to PB for powers of 1000.")));
    }

    /** Throws {@link RefusedException} if the count overflows. */
    static Optional<Long> ifWellFormed(String text) {
        Matcher m = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!m.matches()) {
            return Optional.empty();
        }
        int power = m.group(2) == null ? 0 : PREFIXES.indexOf(m.group(2)) + 1;
        BigInteger unit =
                BigInteger.valueOf("b".equals(m.group(3)) ? 1000 : 1024).pow(power);
        if (m.group(1).length() > MOST_DIGITS) {
            throw overflow(Spelling.quote(text));
        }
        BigInteger count = new BigInteger("0" + m.group(1)).multiply(unit);
        // Slurm takes the largest value for a sign of overflow.
        if (count.compareTo(BigInteger.valueOf(Long.MAX_VALUE)) >= 0) {
            throw overflow(Spelling.quote(text));
        }
        return Optional.of(count.longValue());
    }

    /** Throws {@link RefusedException} if the sum overflows. */
    public static long sum(long one, long other) {
        if (one > Long.MAX_VALUE - other) {
            throw overflow(one + " + " + other);
        }
        return one + other;
    }

    private static RefusedException overflow(String count) {
        return new RefusedException(ConfCode.COUNT_INVALID.finding(
                "The count " + count + " overflows: it must be below 2^63.", "Count in larger units."));
    }
}
