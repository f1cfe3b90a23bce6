package dev.kgres.core.device;

import dev.kgres.core.finding.Code;
import dev.kgres.core.finding.Severity;

/** What can be wrong on the way from records to devices. */
enum DeviceCode implements Code {
    DEVICE_TWICE("Two records lead to one physical device, which is offered only as the first."),
    EXCLUDE_UNMATCHED("An entry of exclude names no device of the node.");

    private final String meaning;

    DeviceCode(String meaning) {
        this.meaning = meaning;
    }

    @Override
    public Severity severity() {
        return Severity.WARNING;
    }

    @Override
    public String meaning() {
        return meaning;
    }
}
