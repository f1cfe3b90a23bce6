package dev.kgres.api.hardware;

import dev.kgres.core.finding.Code;
import dev.kgres.core.finding.Severity;

/** What can be wrong with a hardware file. */
public enum HardwareCode implements Code {
    HARDWARE_UNREADABLE("--hardware names neither a readable file nor a built-in profile."),
    HARDWARE_INVALID("A hardware file has an unknown field, lacks a required one, or contradicts itself.");

    private final String meaning;

    HardwareCode(String meaning) {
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
