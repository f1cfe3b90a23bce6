package dev.kgres.plugin.nvml;

import java.util.Optional;

/** One or more calls to NVML that give a value. */
@FunctionalInterface
public interface Query<T> {
    T ask() throws NvmlException;

    /** For a fact that kgres can do without: it is unknown if NVML will not tell. A GPU that is down still fails. */
    static <T> Optional<T> optional(Query<T> query) throws NvmlException {
        try {
            return Optional.of(query.ask());
        } catch (NvmlException e) {
            if (e.isGpuDown()) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
