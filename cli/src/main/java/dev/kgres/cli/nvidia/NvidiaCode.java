package dev.kgres.cli.nvidia;

import static dev.kgres.core.finding.Severity.ERROR;
import static dev.kgres.core.finding.Severity.INFO;
import static dev.kgres.core.finding.Severity.WARNING;

import dev.kgres.core.finding.Code;
import dev.kgres.core.finding.Severity;

/** What the import of NVIDIA's plugin config reports. */
enum NvidiaCode implements Code {
    NVIDIA_CONFIG_INVALID(
            ERROR, "The config of NVIDIA's plugin cannot be read, or has a value that the plugin refuses."),
    NVIDIA_UNKNOWN_SETTING(WARNING, "The config has a setting that NVIDIA's plugin does not know, and ignores."),
    NVIDIA_NOT_CARRIED(WARNING, "A setting of NVIDIA's plugin has no counterpart, so behaviour will differ."),
    NVIDIA_SET_ELSEWHERE(WARNING, "A setting of NVIDIA's plugin needs a chart value or a step on the nodes."),
    NVIDIA_NOT_NEEDED(INFO, "A setting is left out because NVIDIA's plugin ignores it, or kgres has no use for it.");

    private final Severity severity;
    private final String meaning;

    NvidiaCode(Severity severity, String meaning) {
        this.severity = severity;
        this.meaning = meaning;
    }

    @Override
    public Severity severity() {
        return severity;
    }

    @Override
    public String meaning() {
        return meaning;
    }
}
