package dev.kgres.operator.node;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** How much of a resource pods hold, counted as the scheduler and the kubelet count it. */
final class Usage {
    private Usage() {}

    static Map<String, Long> of(Set<String> resources, List<Pod> running) {
        return resources.stream()
                .collect(Collectors.toMap(
                        resource -> resource,
                        resource -> running.stream()
                                .mapToLong(pod -> request(pod, resource))
                                .sum()));
    }

    /** Init containers run one at a time, beside the sidecars that started before them. */
    private static long request(Pod pod, String resource) {
        long sidecars = 0;
        long initPeak = 0;
        for (Container init : pod.getSpec().getInitContainers()) {
            initPeak = Math.max(initPeak, sidecars + request(init, resource));
            if ("Always".equals(init.getRestartPolicy())) {
                sidecars += request(init, resource);
            }
        }
        long containers = pod.getSpec().getContainers().stream()
                .mapToLong(container -> request(container, resource))
                .sum();
        return Math.max(initPeak, sidecars + containers);
    }

    private static long request(Container container, String resource) {
        Quantity amount = container.getResources() == null
                ? null
                : container.getResources().getRequests().get(resource);
        return amount == null ? 0 : amount.getNumericalAmount().longValue();
    }
}
