package dev.kgres.plugin.holder;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one pod holds of one resource. The kubelet frees devices only when the whole pod has ended.
 *
 * @param id stays the same for the claim's life, and across restarts
 * @param knownToApi whether the API server has shown its pod, so that the pod's absence there means its end
 * @param prepared the IDs whose prolog has passed
 * @param lockedGpus the GPUs whose clocks must be reset at its end
 */
public record Claim(
        String id,
        @Nullable String podUid,
        @Nullable PodName pod,
        String resource,
        List<Container> containers,
        Instant since,
        boolean knownToApi,
        @Nullable String gpuFreq,
        List<String> prepared,
        List<String> lockedGpus) {

    /** A container counts as an init container until PodResources or its pod shows that it is an ordinary one. */
    public record Container(String name, List<String> ids, boolean ordinary) {}

    public Stream<String> ids() {
        return containers.stream()
                .flatMap(container -> container.ids().stream())
                .distinct();
    }

    /**
     * Its containers, with each ID given to one of them. The kubelet passes an init container's devices on to later
     * containers; those then hold them from the pod's start, so that hooks run once and no time is counted twice.
     */
    public List<Holder> holders() {
        Set<String> taken = new HashSet<>();
        List<Holder> holders = new ArrayList<>();
        Comparator<Container> heirsFirst = Comparator.comparing((Container container) -> !container.ordinary())
                .thenComparing(container -> -container.ids().size())
                .thenComparing(Container::name);
        for (Container container : containers.stream().sorted(heirsFirst).toList()) {
            List<String> own = container.ids().stream().filter(taken::add).toList();
            if (!own.isEmpty()) {
                holders.add(new Holder(this, container.name(), own));
            }
        }
        return holders;
    }

    Claim with(List<String> nowPrepared, List<String> nowLocked) {
        return new Claim(id, podUid, pod, resource, containers, since, knownToApi, gpuFreq, nowPrepared, nowLocked);
    }
}
