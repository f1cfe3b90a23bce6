package dev.kgres.core.finding;

import java.util.regex.Pattern;

/** Keeps users' text from acting on a terminal or a log. */
public final class Text {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private Text() {}

    /** Spells out line breaks, escapes and other invisible characters. */
    public static String printable(String text) {
        return CONTROL.matcher(text)
                .replaceAll(match -> "\\\\u%04x".formatted(match.group().codePointAt(0)));
    }
}
