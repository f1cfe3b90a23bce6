package dev.kgres.operator.cluster;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The digest of a Node.
 *
 * @param annotations only kgres's
 * @param capacity only the extended resources
 */
public record NodeFacts(
        String name,
        String uid,
        Map<String, String> labels,
        Map<String, String> annotations,
        List<Taint> taints,
        Map<String, Long> capacity,
        boolean ready) {

    public static final String DOMAIN = "kgres.dev/";

    public static NodeFacts of(Node node) {
        NodeStatus status = Objects.requireNonNullElseGet(node.getStatus(), NodeStatus::new);
        Map<String, String> annotations = new HashMap<>(node.getMetadata().getAnnotations());
        annotations.keySet().removeIf(key -> !key.startsWith(DOMAIN));
        Map<String, Long> capacity = new HashMap<>();
        status.getCapacity().forEach((resource, amount) -> {
            if (resource.contains("/")) {
                capacity.put(resource.intern(), amount.getNumericalAmount().longValue());
            }
        });
        return new NodeFacts(
                node.getMetadata().getName(),
                node.getMetadata().getUid(),
                shared(node.getMetadata().getLabels()),
                shared(annotations),
                List.copyOf(Objects.requireNonNullElseGet(node.getSpec(), NodeSpec::new)
                        .getTaints()),
                Map.copyOf(capacity),
                status.getConditions().stream().anyMatch(NodeFacts::isReady));
    }

    /** Like nodes have like labels, whose text is then held once. */
    static Map<String, String> shared(Map<String, String> texts) {
        Map<String, String> copy = new HashMap<>();
        texts.forEach((key, value) -> copy.put(key.intern(), value.intern()));
        return Map.copyOf(copy);
    }

    private static boolean isReady(NodeCondition condition) {
        return "Ready".equals(condition.getType()) && "True".equals(condition.getStatus());
    }
}
