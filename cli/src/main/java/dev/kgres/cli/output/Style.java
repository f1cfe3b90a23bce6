package dev.kgres.cli.output;

import dev.kgres.core.finding.Severity;
import dev.kgres.core.finding.Text;

/** How a piece of text looks on a terminal. */
public enum Style {
    PLAIN(""),
    BOLD("1"),
    DIM("2"),
    RED("1;31"),
    GREEN("32"),
    YELLOW("33"),
    CYAN("36");

    private final String code;

    Style(String code) {
        this.code = code;
    }

    public static Style of(Severity severity) {
        return switch (severity) {
            case ERROR -> RED;
            case WARNING -> YELLOW;
            case INFO -> CYAN;
        };
    }

    String apply(String text, boolean colour) {
        String printable = Text.printable(text);
        return colour && this != PLAIN ? "\u001b[" + code + "m" + printable + "\u001b[0m" : printable;
    }
}
