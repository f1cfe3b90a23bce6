package dev.kgres.operator;

import dev.kgres.api.GresConfig;
import dev.kgres.api.GresNode;
import dev.kgres.operator.cluster.Cluster;
import dev.kgres.operator.cluster.NodeFacts;
import dev.kgres.operator.cluster.Writes;
import dev.kgres.operator.node.Marks;
import dev.kgres.operator.node.NodePatch;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs before an uninstall, and leaves nothing of kgres on any Node. It can run twice. */
final class CleanUp {
    private static final Logger LOG = LoggerFactory.getLogger(CleanUp.class);
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(500);

    private final KubernetesClient client;
    private final Writes writes;
    private final Leadership leadership;

    CleanUp(KubernetesClient client, Writes writes, Leadership leadership) {
        this.client = client;
        this.writes = writes;
        this.leadership = leadership;
    }

    void run() throws InterruptedException {
        retireNodes();
        stopOperator();
        client.resources(GresNode.class).delete();
        unmarkNodes();
        LOG.info("Nothing of kgres is left on the nodes.");
    }

    /** Lets idle plugins erase their saved specs. An uninstall does not wait for jobs. */
    private void retireNodes() throws InterruptedException {
        client.resources(GresConfig.class).delete();
        BooleanSupplier retired = () -> client.resources(GresNode.class)
                .list(new ListOptionsBuilder().withLimit(1L).build())
                .getItems()
                .isEmpty();
        if (!await(() -> retired.getAsBoolean() || !leadership.anybodyLeads())) {
            LOG.warn("Some nodes have holders or do not answer. Their pods keep running.");
        }
    }

    private void stopOperator() throws InterruptedException {
        var deployment =
                client.apps().deployments().inNamespace(leadership.namespace()).withName(Leadership.NAME);
        if (deployment.get() != null) {
            deployment.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"replicas\": 0}}");
        }
        if (!await(() -> !leadership.anybodyLeads())) {
            LOG.warn("An operator still runs, and will make its Lease again.");
        }
        leadership.lease().delete();
    }

    private void unmarkNodes() {
        String next = null;
        do {
            NodeList page = client.nodes()
                    .list(new ListOptionsBuilder()
                            .withLimit(Cluster.PAGE)
                            .withContinue(next)
                            .build());
            page.getItems().forEach(this::unmark);
            next = page.getMetadata().getContinue();
        } while (next != null && !next.isEmpty());
    }

    /** Capacity goes even if it is in use: the kubelet does not hold a pod to a resource that its node lacks. */
    private void unmark(Node node) {
        try {
            NodeFacts facts = NodeFacts.of(node);
            NodePatch.capacity(facts, Marks.NONE).ifPresent(patch -> writes.mergeStatus(node, patch));
            NodePatch.erasure(facts, node.getMetadata().getResourceVersion())
                    .ifPresent(patch -> writes.merge(node, patch));
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_CONFLICT) {
                Optional.ofNullable(client.resource(node).get()).ifPresent(this::unmark);
            } else if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
        }
    }

    private static boolean await(BooleanSupplier condition) throws InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!condition.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                return false;
            }
            Thread.sleep(POLL.toMillis());
        }
        return true;
    }
}
