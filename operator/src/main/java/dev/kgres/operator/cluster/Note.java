package dev.kgres.operator.cluster;

/** Something that the administrator should hear of: an event, and a line in the log. */
public record Note(boolean warning, String reason, String message) {

    public static Note normal(String reason, String message) {
        return new Note(false, reason, message);
    }

    public static Note warning(String reason, String message) {
        return new Note(true, reason, message);
    }
}
