package dev.kgres.core.allocation;

import dev.kgres.core.finding.Code;
import dev.kgres.core.finding.Severity;

/** Why a request for devices is refused. */
enum AllocationCode implements Code {
    UNKNOWN_DEVICE("A request names a device or a share that the node does not offer."),
    BAD_UNITS("A request is for no devices, or for more shares than its GPUs have."),
    SHARES_SPAN_GPUS("A container's shares lie on several GPUs, and spanShares is off.");

    private final String meaning;

    AllocationCode(String meaning) {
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
