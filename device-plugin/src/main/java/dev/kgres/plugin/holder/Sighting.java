package dev.kgres.plugin.holder;

import dev.kgres.plugin.holder.KubeletView.Entry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One pod's entries for one resource in a {@link KubeletView}, with both sources joined. */
record Sighting(@Nullable String podUid, @Nullable PodName pod, String resource, List<Claim.Container> containers) {

    /** The sources share no name for a pod, so entries are joined by what they give. */
    static List<Sighting> in(KubeletView view, Predicate<String> isOurs) {
        List<Entry> unjoined = new ArrayList<>(ours(view.podResources(), isOurs));
        Map<Key, Sighting> sightings = new LinkedHashMap<>();
        for (Entry entry : ours(view.checkpoint(), isOurs)) {
            Entry twin =
                    unjoined.stream().filter(entry::givesSameAs).findFirst().orElse(null);
            unjoined.remove(twin);
            sightings.merge(
                    new Key(entry.podUid(), null, entry.resource()),
                    of(entry, twin == null ? null : twin.pod()),
                    Sighting::plus);
        }
        for (Entry entry : unjoined) {
            sightings.merge(new Key(null, entry.pod(), entry.resource()), of(entry, entry.pod()), Sighting::plus);
        }
        return List.copyOf(sightings.values());
    }

    /** Only PodResources gives names, and it lists only pods that the kubelet counts as running. */
    boolean isInPodResources() {
        return pod != null;
    }

    boolean isOf(Claim claim) {
        if (podUid != null && claim.podUid() != null) {
            return podUid.equals(claim.podUid()) && resource.equals(claim.resource());
        }
        if (pod != null && claim.pod() != null) {
            return pod.equals(claim.pod()) && resource.equals(claim.resource());
        }
        return sharesIdsWith(claim);
    }

    boolean sharesIdsWith(Claim claim) {
        return resource.equals(claim.resource())
                && claim.ids()
                        .anyMatch(id -> containers.stream()
                                .anyMatch(container -> container.ids().contains(id)));
    }

    private static List<Entry> ours(@Nullable List<Entry> entries, Predicate<String> isOurs) {
        return Objects.requireNonNullElse(entries, List.<Entry>of()).stream()
                .filter(entry -> entry.ids().stream().anyMatch(isOurs))
                .toList();
    }

    private static Sighting of(Entry entry, @Nullable PodName pod) {
        return new Sighting(
                entry.podUid(),
                pod,
                entry.resource(),
                List.of(new Claim.Container(entry.container(), entry.ids(), pod != null)));
    }

    private Sighting plus(Sighting other) {
        List<Claim.Container> both = new ArrayList<>(containers);
        both.addAll(other.containers);
        return new Sighting(podUid, pod != null ? pod : other.pod, resource, both);
    }

    private record Key(@Nullable String podUid, @Nullable PodName pod, String resource) {}
}
