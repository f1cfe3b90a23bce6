package dev.kgres.core.normalize;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A type name that ends in a MIG profile, such as {@code nvidia_a100_3g.40gb}. */
record MigType(String model, String profile) {
    private static final Pattern PROFILE = Pattern.compile("(?i)_?((?:\\d{1,2}c\\.)?\\d{1,2}g\\.\\d{1,4}gb.*)");

    static Optional<MigType> parse(String type) {
        Matcher m = PROFILE.matcher(type);
        return m.find() ? Optional.of(new MigType(type.substring(0, m.start()), m.group(1))) : Optional.empty();
    }

    static boolean isOne(String type) {
        return parse(type).isPresent();
    }
}
