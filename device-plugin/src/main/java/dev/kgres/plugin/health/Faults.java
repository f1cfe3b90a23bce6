package dev.kgres.plugin.health;

import dev.kgres.api.GresNodeSpec.Resume;
import dev.kgres.plugin.seat.KnownDevice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The node's standing faults. */
public final class Faults {
    private final List<Fault> faults;

    /** The last resume that was carried out for each device. Never pruned: an old order must not count again. */
    private final Map<String, String> resumeTokens;

    public Faults(List<Fault> saved, Map<String, String> resumeTokens) {
        this.faults = new ArrayList<>(saved);
        this.resumeTokens = new TreeMap<>(resumeTokens);
    }

    /** Keeps the first fault of each kind on a device, which is the cause; what follows is mostly its effect. */
    public boolean add(Fault fault) {
        boolean repeated = faults.stream()
                .anyMatch(known ->
                        new Fault(known.kind(), known.device(), known.gpuInstance(), fault.reason()).equals(fault));
        return !repeated && faults.add(fault);
    }

    public void rebooted() {
        faults.removeIf(fault -> fault.kind() != Fault.Kind.HOOK);
    }

    public void wasReset(String gpuUuid) {
        faults.removeIf(
                fault -> fault.kind() != Fault.Kind.HOOK && fault.device().equals(gpuUuid));
    }

    /** Carries out each order once. */
    public void resume(List<Resume> orders, Collection<KnownDevice> devices) {
        for (Resume order : orders) {
            if (!order.token().equals(resumeTokens.put(order.device(), order.token()))) {
                faults.removeIf(fault -> fault.device().equals(order.device())
                        || devices.stream()
                                .anyMatch(device -> device.answersTo(order.device()) && fault.reaches(device)));
            }
        }
    }

    /** The gravest fault that reaches the device. */
    public Optional<Fault> on(KnownDevice device) {
        return faults.stream().filter(fault -> fault.reaches(device)).min(Comparator.comparing(Fault::kind));
    }

    public List<Fault> all() {
        return List.copyOf(faults);
    }

    public Map<String, String> resumeTokens() {
        return new TreeMap<>(resumeTokens);
    }
}
