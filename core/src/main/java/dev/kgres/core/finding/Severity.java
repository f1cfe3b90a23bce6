package dev.kgres.core.finding;

import java.util.Locale;

/** How much a finding matters. An error makes the CLI exit with 1, and keeps a new spec from being applied. */
public enum Severity {
    ERROR,
    WARNING,
    INFO;

    /** The spelling in tables, JSON and the status. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
