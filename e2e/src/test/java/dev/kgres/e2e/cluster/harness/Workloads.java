package dev.kgres.e2e.cluster.harness;

import static dev.kgres.e2e.cluster.harness.Cluster.CLIENT;
import static dev.kgres.e2e.cluster.harness.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes a test's pods, and removes them after it. */
public final class Workloads implements AutoCloseable {
    static final String NAMESPACE = "default";

    /** Tells whose a process is. */
    static final String POD_VARIABLE = "E2E_POD";

    /** Tells what a process has asked for. */
    static final String RESOURCE_VARIABLE = "E2E_RESOURCE";

    private static final AtomicInteger COUNT = new AtomicInteger();

    private final List<Workload> created = new ArrayList<>();

    /** A container that asks for a resource and idles until it gets SIGTERM. */
    public static ContainerBuilder container(String resource, int count) {
        return new ContainerBuilder()
                .withName("main")
                .withImage("localhost/kgres-base:latest")
                .withImagePullPolicy("Never")
                .withCommand("sh", "-c", "trap exit TERM; sleep infinity & wait")
                .withEnv(new EnvVar(RESOURCE_VARIABLE, resource, null))
                .addNewEnv()
                .withName(POD_VARIABLE)
                .withNewValueFrom()
                .withNewFieldRef("v1", "metadata.name")
                .endValueFrom()
                .endEnv()
                .withNewResources()
                .addToLimits(resource, new Quantity(Integer.toString(count)))
                .endResources();
    }

    public static PodBuilder pod(Container container) {
        return new PodBuilder()
                .withNewMetadata()
                .withName("job-" + COUNT.incrementAndGet())
                .withNamespace(NAMESPACE)
                .endMetadata()
                .withNewSpec()
                .withAutomountServiceAccountToken(false)
                .withContainers(container)
                .endSpec();
    }

    public static PodBuilder pod(String resource, int count) {
        return pod(container(resource, count).build());
    }

    /** Creates a pod and waits until it runs. */
    public Workload run(String resource, int count) {
        return submit(resource, count).awaitRunning();
    }

    public Workload submit(String resource, int count) {
        return submit(pod(resource, count));
    }

    public Workload submit(PodBuilder pod) {
        Workload workload =
                new Workload(CLIENT.resource(pod.build()).create().getMetadata().getName());
        created.add(workload);
        return workload;
    }

    @Override
    public void close() {
        try {
            created.forEach(Workload::requireUndisturbed);
        } finally {
            CLIENT.pods().inNamespace(NAMESPACE).withGracePeriod(1).delete();
            eventually(
                    () -> assertThat(CLIENT.pods().inNamespace(NAMESPACE).list().getItems())
                            .isEmpty());
        }
    }
}
