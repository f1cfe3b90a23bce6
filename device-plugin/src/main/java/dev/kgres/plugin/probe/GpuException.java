package dev.kgres.plugin.probe;

import dev.kgres.plugin.nvml.NvmlException;

/** A call to the driver that failed or did not return in time. The message is fit for an event or a status. */
public final class GpuException extends Exception {
    private static final long serialVersionUID = 1;

    public GpuException(String message) {
        super(message);
    }

    GpuException(NvmlException cause) {
        super(cause.getMessage(), cause);
    }

    /** Whether the driver or the GPU lacks the feature, so that asking again is useless. */
    public boolean isUnsupported() {
        return getCause() instanceof NvmlException cause && cause.isUnsupported();
    }

    /** Whether the driver gave this answer. */
    public boolean is(NvmlException.Status status) {
        return getCause() instanceof NvmlException cause && cause.status() == status;
    }
}
