package dev.kgres.e2e.cluster.harness;

import static dev.kgres.e2e.cluster.harness.Cluster.CLIENT;
import static dev.kgres.e2e.cluster.harness.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.api.Condition;
import dev.kgres.api.GresConfig;
import dev.kgres.api.GresNode;
import dev.kgres.api.GresNodeStatus;

/** The tests' one GresConfig. Specs are given as YAML, the way an administrator writes them. */
public final class Config {
    public static final String NAME = "test";

    private Config() {}

    /** Applies a spec, and waits until the node serves it. */
    public static void apply(String spec) {
        deliver(spec);
        eventually(() -> assertThat(TestNode.condition(GresNodeStatus.APPLIED)).matches(Condition::holds));
    }

    /** Applies a spec, and waits until the plugin has said what it makes of it. */
    public static void deliver(String spec) {
        submit(spec).succeeded();
        awaitDelivery();
    }

    public static void awaitDelivery() {
        long generation = get().getMetadata().getGeneration();
        eventually(() -> {
            GresNode node = TestNode.gresNode();
            assertThat(node.getSpec().source().generation()).isEqualTo(generation);
            assertThat(node.getStatus().observedGeneration())
                    .isEqualTo(node.getMetadata().getGeneration());
        });
    }

    /** Only runs kubectl apply. */
    public static Command submit(String spec) {
        String yaml = """
                apiVersion: kgres.dev/v1alpha1
                kind: GresConfig
                metadata: {name: %s}
                spec:
                  nodeNames: node[1-4]
                %s""".formatted(NAME, spec.indent(2));
        return Cluster.apply(yaml);
    }

    public static GresConfig get() {
        return CLIENT.resources(GresConfig.class).withName(NAME).require();
    }

    public static Condition condition(String type) {
        GresConfig config = get();
        assertThat(config.getStatus().observedGeneration())
                .isEqualTo(config.getMetadata().getGeneration());
        return Condition.find(config.getStatus().conditions(), type).orElseThrow();
    }

    public static void delete() {
        CLIENT.resources(GresConfig.class).withName(NAME).delete();
    }
}
