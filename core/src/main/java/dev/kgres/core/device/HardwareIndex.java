package dev.kgres.core.device;

import dev.kgres.core.hardware.Attachment;
import dev.kgres.core.hardware.Gpu;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.hardware.MigInstance;
import dev.kgres.core.hardware.Nic;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the hardware behind a device's files. */
final class HardwareIndex {
    private static final Match NONE = new Match(null, null, null);

    private final Map<String, Match> byFile = new HashMap<>();
    private final Map<Set<String>, Match> instances = new HashMap<>();

    record Match(
            @Nullable Gpu gpu,
            @Nullable MigInstance mig,
            @Nullable Nic nic) {

        Attachment attachment() {
            if (gpu != null) {
                return gpu.attachment();
            }
            return nic != null ? nic.attachment() : Attachment.UNKNOWN;
        }
    }

    HardwareIndex(Hardware hardware) {
        hardware.nics().forEach(nic -> byFile.put(nic.file(), new Match(null, null, nic)));
        for (Gpu gpu : hardware.gpus()) {
            Match whole = new Match(gpu, null, null);
            byFile.put(gpu.file(), whole);
            gpu.extraFiles().forEach(file -> byFile.putIfAbsent(file, whole));
            for (MigInstance mig : Objects.requireNonNullElse(gpu.migInstances(), List.<MigInstance>of())) {
                Set<String> files = new HashSet<>(mig.capabilityFiles());
                files.add(gpu.file());
                instances.put(files, new Match(gpu, mig, null));
            }
        }
    }

    /** MIG instances share their parent's file, so only the whole set tells them apart. */
    Match find(List<String> files) {
        Match instance = instances.get(Set.copyOf(files));
        if (instance != null) {
            return instance;
        }
        if (files.stream().anyMatch(Device::isMigCapability)) {
            return NONE;
        }
        List<Match> owners = files.stream()
                .map(byFile::get)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        return owners.size() == 1 ? owners.get(0) : NONE;
    }
}
