package dev.kgres.plugin.probe;

import dev.kgres.plugin.nvml.Nvml;
import dev.kgres.plugin.nvml.NvmlDevice;
import dev.kgres.plugin.nvml.NvmlException;
import dev.kgres.plugin.nvml.Query;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks every GPU whether it is still there, and still as the last scan found it. Each run is one round. */
public record Prober(
        Nvml nvml, TimeLimit limit, RecoveryActions actions, Map<String, Expected> gpus, Consumer<Signal> consumer)
        implements Runnable {

    /**
     * What the last scan found of a GPU.
     *
     * @param index NVML's, or null if it has never answered
     * @param migLayout see {@link #migLayout}; null if the scan could not read the GPU
     */
    public record Expected(
            @Nullable Integer index, @Nullable String migLayout) {}

    private record Answer(String uuid, String migLayout, Optional<Integer> recoveryAction) {}

    /** A text that changes whenever the GPU's MIG mode or instances do. */
    public static String migLayout(NvmlDevice gpu) throws NvmlException {
        if (!Query.optional(gpu::isMigEnabled).orElse(false)) {
            return "";
        }
        StringBuilder layout = new StringBuilder("MIG");
        for (NvmlDevice instance : Query.optional(gpu::migDevices).orElse(List.of())) {
            layout.append(' ').append(Query.optional(instance::uuid).orElse("?"));
        }
        return layout.toString();
    }

    @Override
    public void run() {
        List<TimeLimit.Call<Answer>> calls = new ArrayList<>();
        for (int index = 0, count = count(); index < count; index++) {
            int asked = index;
            calls.add(limit.start("probe " + index, () -> probe(nvml.device(asked))));
        }
        Set<String> silent = new HashSet<>(gpus.keySet());
        Map<Integer, String> problems = new HashMap<>();
        boolean changed = false;
        for (int index = 0; index < calls.size(); index++) {
            try {
                Answer answer = calls.get(index).result();
                Expected expected = gpus.get(answer.uuid());
                changed |= expected == null || !answer.migLayout().equals(expected.migLayout());
                if (silent.remove(answer.uuid())) {
                    answer.recoveryAction().ifPresent(action -> actions.saw(answer.uuid(), action, consumer));
                    consumer.accept(new Signal.Probed(answer.uuid(), null));
                }
            } catch (GpuException e) {
                problems.put(index, String.valueOf(e.getMessage()));
            }
        }
        gpus.forEach((uuid, expected) -> {
            if (silent.contains(uuid)) {
                consumer.accept(new Signal.Probed(
                        uuid, problems.getOrDefault(expected.index(), "NVML does not answer for it")));
            }
        });
        if (changed) {
            consumer.accept(new Signal.LayoutChanged());
        }
    }

    /** If NVML will not count them, the GPUs may still answer one by one. */
    private int count() {
        try {
            return limit.start("count", nvml::deviceCount).result();
        } catch (GpuException e) {
            return gpus.size();
        }
    }

    private static Answer probe(NvmlDevice gpu) throws NvmlException {
        String uuid = gpu.uuid();
        // The library may answer for a UUID from its own memory. This question reaches the kernel driver.
        Query.optional(gpu::totalMemoryBytes);
        return new Answer(uuid, migLayout(gpu), Query.optional(gpu::recoveryAction));
    }
}
