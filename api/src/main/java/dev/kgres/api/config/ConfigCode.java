package dev.kgres.api.config;

import dev.kgres.core.finding.Code;
import dev.kgres.core.finding.Severity;

/** What can be wrong with a GresConfig, apart from its gres.conf. */
public enum ConfigCode implements Code {
    CONFIG_MISSING("A file holds no GresConfig."),
    CONFIG_INVALID("A GresConfig has fields that contradict each other, or a value that cannot be used."),
    CONFIG_NOT_FOR_NODE("No GresConfig of a file, or more than one, may be for this node.");

    private final String meaning;

    ConfigCode(String meaning) {
        this.meaning = meaning;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String meaning() {
        return meaning;
    }
}
