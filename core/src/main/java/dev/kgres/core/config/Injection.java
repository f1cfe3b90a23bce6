package dev.kgres.core.config;

import java.util.List;
import java.util.Set;

/**
 * How allocated devices reach a container.
 *
 * @param gpuBind whether the {@code gpu-bind} script is mounted
 */
public record Injection(boolean constrainDevices, VisibleDevices visibleDevices, boolean gpuBind, Nvidia nvidia) {

    public static final Injection DEFAULT = new Injection(true, VisibleDevices.SLURM, false, Nvidia.DEFAULT);

    /** What the vendors' variables, such as {@code CUDA_VISIBLE_DEVICES}, hold. */
    public enum VisibleDevices {
        SLURM,
        UUID,
        NONE
    }

    /** The ways to tell NVIDIA's runtime which GPUs to inject. */
    public enum DeviceListStrategy {
        ENVVAR,
        VOLUME_MOUNTS,
        CDI_ANNOTATIONS,
        CDI_CRI
    }

    /** How GPUs are named to NVIDIA's runtime. */
    public enum DeviceIdStrategy {
        UUID,
        INDEX
    }

    /** The settings that NVIDIA's container runtime and toolkit act on. */
    public record Nvidia(
            Set<DeviceListStrategy> deviceListStrategy,
            DeviceIdStrategy deviceIdStrategy,
            boolean passDeviceSpecs,
            String cdiKind,
            String cdiAnnotationPrefix,
            boolean gds,
            boolean mofed,
            boolean gdrcopy,
            List<Integer> imexChannels) {

        public static final Nvidia DEFAULT = new Nvidia(
                Set.of(DeviceListStrategy.ENVVAR),
                DeviceIdStrategy.UUID,
                true,
                "nvidia.com/gpu",
                "cdi.k8s.io/",
                false,
                false,
                false,
                List.of());
    }
}
