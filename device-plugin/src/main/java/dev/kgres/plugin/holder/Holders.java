package dev.kgres.plugin.holder;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The claims on this node's devices. A claim begins when either source shows it, and ends only on proof. */
public final class Holders {
    private final Map<String, Claim> claims = new LinkedHashMap<>();

    /** Claims whose pods the API server has shown to be over. They must not begin again while the checkpoint has them. */
    private final Set<String> discounted = new TreeSet<>();

    private final Set<String> doubtful = new HashSet<>();
    private final List<Claim> ended = new ArrayList<>();
    private @Nullable Map<String, PodFacts> pods;

    public Holders(List<Claim> saved, List<String> discounted) {
        saved.forEach(claim -> claims.put(claim.id(), claim));
        this.discounted.addAll(discounted);
    }

    /** All of the node's pods, by UID. */
    public void podsAre(Map<String, PodFacts> byUid) {
        pods = byUid;
    }

    /** Brings the claims up to date. Those that have ended stay until {@link #takeEnded}. */
    public void update(KubeletView view, Predicate<String> isOurs, Instant now) {
        List<Sighting> sightings = Sighting.in(view, isOurs);
        Set<String> seen = new HashSet<>();
        Set<String> running = new HashSet<>();
        for (Sighting sighting : sightings) {
            if (sighting.podUid() == null || !discounted.contains(idOf(sighting.podUid(), sighting.resource()))) {
                Claim claim = merge(
                        claims.values().stream()
                                .filter(sighting::isOf)
                                .findFirst()
                                .orElseGet(() -> begin(sighting, now)),
                        sighting);
                claims.put(claim.id(), claim);
                seen.add(claim.id());
                if (sighting.isInPodResources()) {
                    running.add(claim.id());
                }
            }
        }
        doubtful.clear();
        for (Claim claim : claims.values()) {
            if (running.contains(claim.id())) {
                continue;
            }
            boolean unlisted = !seen.contains(claim.id())
                    && (view.checkpoint() != null || sightings.stream().anyMatch(heir -> heir.sharesIdsWith(claim)));
            if (unlisted || podHasEnded(claim)) {
                ended.add(claim);
            } else if (view.podResources() != null && podOf(claim.podUid()) == null) {
                doubtful.add(claim.id());
            }
        }
        if (view.checkpoint() != null) {
            discounted.retainAll(view.checkpoint().stream()
                    .map(entry -> idOf(entry.podUid(), entry.resource()))
                    .collect(Collectors.toSet()));
        }
    }

    public List<Claim> takeEnded() {
        List<Claim> taken = List.copyOf(ended);
        ended.clear();
        for (Claim claim : taken) {
            claims.remove(claim.id());
            if (podHasEnded(claim)) {
                discounted.add(idOf(claim.podUid(), claim.resource()));
            }
        }
        return taken;
    }

    public List<Claim> claims() {
        return List.copyOf(claims.values());
    }

    public List<Holder> holders() {
        return claims.values().stream()
                .flatMap(claim -> claim.holders().stream())
                .toList();
    }

    public List<String> discounted() {
        return List.copyOf(discounted);
    }

    /** Claims that only the checkpoint vouches for. Its next write will tell whether they have ended. */
    public Set<String> doubtful() {
        return Set.copyOf(doubtful);
    }

    public @Nullable Instant finishedAt(Claim claim) {
        PodFacts pod = podOf(claim.podUid());
        return pod == null ? null : pod.finishedAt();
    }

    public void prepared(Holder holder) {
        claims.computeIfPresent(
                holder.claim().id(),
                (id, claim) -> claim.with(union(claim.prepared(), holder.ids()), claim.lockedGpus()));
    }

    /** Which of the holder's GPUs have their clocks locked, or are about to. */
    public void locked(Holder holder, Collection<String> gpus) {
        claims.computeIfPresent(holder.claim().id(), (id, claim) -> {
            List<String> others = claim.lockedGpus().stream()
                    .filter(gpu -> !holder.ids().contains(gpu))
                    .toList();
            return claim.with(claim.prepared(), union(others, gpus));
        });
    }

    /** A reboot undoes clocks and whatever a prolog did, while the kubelet starts the same pods again. */
    public void rebooted() {
        claims.replaceAll((id, claim) -> claim.with(List.of(), List.of()));
    }

    private static Claim begin(Sighting sighting, Instant now) {
        String pod = sighting.podUid() != null ? sighting.podUid() : sighting.pod() + "@" + now.toEpochMilli();
        return new Claim(
                idOf(pod, sighting.resource()),
                null,
                null,
                sighting.resource(),
                List.of(),
                now,
                false,
                null,
                List.of(),
                List.of());
    }

    private Claim merge(Claim claim, Sighting sighting) {
        String uid = sighting.podUid() != null ? sighting.podUid() : claim.podUid();
        PodFacts pod = podOf(uid);
        SortedMap<String, Claim.Container> containers = new TreeMap<>();
        for (Claim.Container next : Stream.concat(claim.containers().stream(), sighting.containers().stream())
                .toList()) {
            Claim.Container before = containers.get(next.name());
            boolean ordinary = next.ordinary()
                    || (before != null && before.ordinary())
                    || (pod != null && pod.containers().contains(next.name()));
            containers.put(next.name(), new Claim.Container(next.name(), next.ids(), ordinary));
        }
        PodName name = sighting.pod() == null || claim.knownToApi() ? claim.pod() : sighting.pod();
        return new Claim(
                claim.id(),
                uid,
                pod != null ? pod.name() : name,
                claim.resource(),
                List.copyOf(containers.values()),
                pod != null ? Objects.requireNonNullElse(pod.startedAt(), claim.since()) : claim.since(),
                claim.knownToApi() || pod != null,
                pod != null ? pod.gpuFreq() : claim.gpuFreq(),
                claim.prepared(),
                claim.lockedGpus());
    }

    /** A pod that the API server has never shown may just be too new for our copy. */
    private boolean podHasEnded(Claim claim) {
        PodFacts pod = podOf(claim.podUid());
        return pod != null ? pod.ended() : pods != null && claim.knownToApi();
    }

    private @Nullable PodFacts podOf(@Nullable String uid) {
        return pods == null || uid == null ? null : pods.get(uid);
    }

    private static String idOf(@Nullable String pod, String resource) {
        return pod + "/" + resource;
    }

    private static List<String> union(List<String> some, Collection<String> more) {
        return Stream.concat(some.stream(), more.stream()).distinct().toList();
    }
}
