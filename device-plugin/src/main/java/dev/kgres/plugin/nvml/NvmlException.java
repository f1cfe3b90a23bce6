package dev.kgres.plugin.nvml;

import java.util.Locale;

/** A call that NVML refused, or a library that could not be loaded. */
public final class NvmlException extends Exception {
    private static final long serialVersionUID = 1;

    /** nvmlReturn_t, in the order of its values. The library's own texts are an optional symbol. */
    public enum Status {
        SUCCESS,
        UNINITIALIZED,
        INVALID_ARGUMENT,
        NOT_SUPPORTED,
        NO_PERMISSION,
        ALREADY_INITIALIZED,
        NOT_FOUND,
        INSUFFICIENT_SIZE,
        INSUFFICIENT_POWER,
        DRIVER_NOT_LOADED,
        TIMEOUT,
        IRQ_ISSUE,
        LIBRARY_NOT_FOUND,
        FUNCTION_NOT_FOUND,
        CORRUPTED_INFOROM,
        GPU_IS_LOST,
        RESET_REQUIRED,
        OPERATING_SYSTEM,
        LIB_RM_VERSION_MISMATCH,
        IN_USE,
        MEMORY,
        NO_DATA,
        VGPU_ECC_NOT_SUPPORTED,
        INSUFFICIENT_RESOURCES,
        FREQ_NOT_SUPPORTED,
        ARGUMENT_VERSION_MISMATCH,
        DEPRECATED,
        NOT_READY,
        GPU_NOT_FOUND,
        INVALID_STATE,
        UNKNOWN;

        static Status of(int value) {
            return value >= 0 && value < values().length ? values()[value] : UNKNOWN;
        }

        private String words() {
            return switch (this) {
                case GPU_IS_LOST -> "GPU is lost";
                case OPERATING_SYSTEM -> "the operating system blocks access to the GPU";
                case LIB_RM_VERSION_MISMATCH -> "the library's version differs from the kernel driver's";
                case UNKNOWN -> "unknown error";
                default -> name().toLowerCase(Locale.ROOT).replace('_', ' ');
            };
        }
    }

    private final Status status;

    NvmlException(String function, Status status) {
        this(status, function + ": " + status.words());
    }

    /** Has no stack trace: most of these are an ordinary "not supported". */
    NvmlException(Status status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    public Status status() {
        return status;
    }

    /** Whether this library or GPU lacks the feature, so that asking again is useless. */
    public boolean isUnsupported() {
        return status == Status.NOT_SUPPORTED || status == Status.FUNCTION_NOT_FOUND || status == Status.DEPRECATED;
    }

    /** Whether the GPU itself is out of order, whatever was asked of it. */
    public boolean isGpuDown() {
        return status == Status.GPU_IS_LOST || status == Status.RESET_REQUIRED || status == Status.UNINITIALIZED;
    }
}
