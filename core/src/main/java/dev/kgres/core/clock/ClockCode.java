package dev.kgres.core.clock;

import dev.kgres.core.finding.Code;
import dev.kgres.core.finding.Severity;

/** What can be wrong with a request for clocks. */
public enum ClockCode implements Code {
    GPU_FREQ_INVALID;

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String meaning() {
        return "A request for clocks is not in the syntax of --gpu-freq.";
    }
}
