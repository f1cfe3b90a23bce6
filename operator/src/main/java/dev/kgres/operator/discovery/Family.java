package dev.kgres.operator.discovery;

import org.jspecify.annotations.Nullable;

/** The name of a GPU's architecture, from its compute capability. */
final class Family {
    private Family() {}

    static @Nullable String of(@Nullable String capability) {
        if (capability == null) {
            return null;
        }
        if (capability.equals("7.5")) {
            return "turing";
        }
        if (capability.equals("8.9")) {
            return "ada-lovelace";
        }
        return switch (capability.split("\\.", -1)[0]) {
            case "3" -> "kepler";
            case "5" -> "maxwell";
            case "6" -> "pascal";
            case "7" -> "volta";
            case "8" -> "ampere";
            case "9" -> "hopper";
            case "10", "12" -> "blackwell";
            case "13" -> "rubin";
            default -> "undefined";
        };
    }
}
