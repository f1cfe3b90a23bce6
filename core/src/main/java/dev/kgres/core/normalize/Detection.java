package dev.kgres.core.normalize;

import dev.kgres.core.conf.AutoDetect;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.hardware.Topology;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What normalization sees of a node: its topology, and the GPUs that each {@code AutoDetect} value finds. */
public final class Detection {
    private final @Nullable Topology topology;
    private final Function<AutoDetect, Optional<List<DetectedGpu>>> finder;

    Detection(@Nullable Topology topology, Function<AutoDetect, Optional<List<DetectedGpu>>> finder) {
        this.topology = topology;
        this.finder = finder;
    }

    /** This hardware, as Slurm's detection would report it. */
    public static Detection of(Hardware hardware) {
        return new Detection(hardware.topology(), new HardwareView(hardware)::gpus);
    }

    /** No detection, whatever {@code AutoDetect} says. Without a topology, {@code Cores=} is not checked. */
    public static Detection none(@Nullable Topology topology) {
        return new Detection(topology, autoDetect -> Optional.empty());
    }

    /** Slurm's full type name for a model: lower case, with underscores for spaces. */
    public static String typeName(String model) {
        return model.toLowerCase(Locale.ROOT).replace(' ', '_');
    }

    /** The device files of the GPUs that this value finds. */
    public List<String> filesFoundBy(AutoDetect autoDetect) {
        return gpus(autoDetect).orElse(List.of()).stream()
                .flatMap(gpu -> gpu.record().files().stream())
                .toList();
    }

    @Nullable
    Topology topology() {
        return topology;
    }

    /** Empty if detection does not run, which differs from finding nothing. */
    Optional<List<DetectedGpu>> gpus(AutoDetect autoDetect) {
        return finder.apply(autoDetect);
    }
}
