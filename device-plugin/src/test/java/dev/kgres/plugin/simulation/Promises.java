package dev.kgres.plugin.simulation;

import dev.kgres.plugin.seat.Seat;
import dev.kgres.plugin.simulation.ModelKubelet.Pod;
import dev.kgres.plugin.state.NodeCode;
import dev.kgres.plugin.state.Snapshot;
import dev.kgres.plugin.state.Standing;
import java.util.Set;

/** What must hold after every step. */
final class Promises {
    private Promises() {}

    /** A promise that was broken. */
    static final class Broken extends RuntimeException {
        private static final long serialVersionUID = 1;

        Broken(String message) {
            super(message);
        }
    }

    /** No GPU has two holders who did not ask to share it. */
    static void noGpuIsBookedTwice(ModelKubelet kubelet, Iterable<String> gpus) {
        for (String gpu : gpus) {
            Pod first = null;
            for (Pod pod : kubelet.running) {
                if (pod.isOn(gpu)) {
                    if (first != null && !(first.isShared() && isAlike(first, pod.resource, pod.isShared()))) {
                        throw new Broken(gpu + " is held by both " + first + " and " + pod);
                    }
                    first = pod;
                }
            }
        }
    }

    /** Nor is one offered so. Only the kubelet itself reuses a force-deleted pod's device, in the same resource. */
    static void noHeldGpuIsOfferedElsewhere(ModelKubelet kubelet, Snapshot snapshot) {
        for (Standing standing : snapshot.standings()) {
            if (standing.isHealthy()) {
                kubelet.running.forEach(pod -> requireNotElsewhere(pod, standing.seat()));
                kubelet.lingering.forEach(pod -> requireNotElsewhere(pod, standing.seat()));
                if (snapshot.standings().stream()
                                .filter(other -> other.seat()
                                        .device()
                                        .id()
                                        .equals(standing.seat().device().id()))
                                .count()
                        > 1) {
                    throw new Broken(standing.seat().device() + " is offered while it is in two resources");
                }
            }
        }
    }

    /**
     * Nothing that the plugin does ends a pod. The kubelet ends one whose device has left the list, and at its restart
     * may end one whose device is withdrawn: that needs a cause, and a warning once the holder is known.
     */
    static void noPodIsEnded(ModelKubelet kubelet, Snapshot snapshot, Set<String> mayBeFaulted) {
        for (Pod pod : kubelet.running) {
            for (String id : pod.ids) {
                Standing standing = snapshot.standings().stream()
                        .filter(candidate -> candidate.seat().covers(pod.resource, id))
                        .findFirst()
                        .orElseThrow(() -> new Broken(id + " is no longer listed, though " + pod + " holds it"));
                String gpu = standing.seat().device().id();
                if (!standing.isHealthy() && !standing.leaving() && !mayBeFaulted.contains(gpu)) {
                    throw new Broken(gpu + " is withdrawn under " + pod + " without a cause: " + standing.reason());
                }
                if (!standing.isHealthy()
                        && !standing.holders().isEmpty()
                        && snapshot.findings().stream()
                                .noneMatch(finding -> gpu.equals(finding.device())
                                        && finding.code().equals(NodeCode.HOLDER_AT_RISK.id()))) {
                    throw new Broken(gpu + " is withdrawn under " + pod + " without a warning");
                }
            }
        }
    }

    static void noFaultedGpuIsOffered(Snapshot snapshot, Set<String> faulted) {
        for (Standing standing : snapshot.standings()) {
            if (standing.isHealthy()
                    && faulted.contains(standing.seat().device().id())) {
                throw new Broken(standing.seat().device() + " is offered after its Xid");
            }
        }
    }

    private static void requireNotElsewhere(Pod pod, Seat seat) {
        if (pod.isOn(seat.device().id()) && !isAlike(pod, seat.resource(), !seat.isWhole())) {
            throw new Broken(seat.device() + " is offered as " + seat.resource() + " while " + pod + " uses it");
        }
    }

    private static boolean isAlike(Pod pod, String resource, boolean shared) {
        return pod.resource.equals(resource) && pod.isShared() == shared;
    }
}
