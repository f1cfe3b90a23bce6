package dev.kgres.core.finding;

/** A line of a user's file, counted from 1. For YAML {@code lines}, the file is "lines" and the number the entry's. */
public record SourceLine(String file, int number) {
    @Override
    public String toString() {
        return file + ":" + number;
    }
}
