package dev.kgres.plugin.cluster;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.kgres.api.Part;
import dev.kgres.plugin.holder.PodFacts;
import dev.kgres.plugin.holder.PodName;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The few fields of a Pod that matter here. The whole model would cost every node megabytes of classes. */
@Group("")
@Version("v1")
@Kind("Pod")
@Plural("pods")
@JsonIgnoreProperties(ignoreUnknown = true)
public final class NodePod extends CustomResource<NodePod.Spec, NodePod.Status> implements Namespaced {
    private static final long serialVersionUID = 1;

    /** On the API server's copy of a static pod, the UID that the kubelet knows it by. */
    private static final String MIRROR = "kubernetes.io/config.mirror";

    @Part
    public record Spec(@Nullable List<Container> containers) {}

    @Part
    public record Container(String name) {}

    @Part
    public record Status(
            @Nullable String phase,
            @Nullable String startTime,
            @Nullable List<ContainerStatus> containerStatuses,
            @Nullable List<ContainerStatus> initContainerStatuses) {}

    @Part
    public record ContainerStatus(@Nullable State state) {}

    @Part
    public record State(@Nullable Terminated terminated) {}

    @Part
    public record Terminated(@Nullable String finishedAt) {}

    @JsonIgnore
    String kubeletsUid() {
        return annotations().getOrDefault(MIRROR, getMetadata().getUid());
    }

    @JsonIgnore
    PodFacts facts() {
        Status state = Objects.requireNonNullElse(getStatus(), new Status(null, null, null, null));
        boolean ended = "Succeeded".equals(state.phase()) || "Failed".equals(state.phase());
        Set<String> containers = all(getSpec() == null ? null : getSpec().containers())
                .map(Container::name)
                .collect(Collectors.toSet());
        return new PodFacts(
                new PodName(getMetadata().getNamespace(), getMetadata().getName()),
                containers,
                annotations().get(PodFacts.GPU_FREQ),
                state.startTime() == null ? null : Instant.parse(state.startTime()),
                ended,
                ended ? lastExit(state) : null);
    }

    private static @Nullable Instant lastExit(Status status) {
        return Stream.concat(all(status.containerStatuses()), all(status.initContainerStatuses()))
                .map(ContainerStatus::state)
                .filter(Objects::nonNull)
                .map(State::terminated)
                .filter(Objects::nonNull)
                .map(Terminated::finishedAt)
                .filter(Objects::nonNull)
                .map(Instant::parse)
                .max(Instant::compareTo)
                .orElse(null);
    }

    private Map<String, String> annotations() {
        return Objects.requireNonNullElse(getMetadata().getAnnotations(), Map.of());
    }

    private static <T> Stream<T> all(@Nullable List<T> list) {
        return list == null ? Stream.empty() : list.stream();
    }
}
