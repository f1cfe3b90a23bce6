package dev.kgres.operator;

import dev.kgres.api.GresConfig;
import dev.kgres.operator.cluster.Writes;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.OperatorException;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.net.ConnectException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the controllers or, with the argument {@code clean-up}, removes all that they have made. */
@QuarkusMain
public final class Main implements QuarkusApplication {
    private static final Logger LOG = LoggerFactory.getLogger(Main.class);

    private final KubernetesClient client;
    private final Controllers controllers;
    private final CleanUp cleanUp;

    @Inject
    Main(KubernetesClient client, Controllers controllers, Writes writes, Leadership leadership) {
        this.client = client;
        this.controllers = controllers;
        this.cleanUp = new CleanUp(client, writes, leadership);
    }

    @Override
    public int run(String... args) throws InterruptedException {
        try {
            if (args.length == 0) {
                // Fails with one line, where the SDK's start would log a stack trace for each watch.
                client.resources(GresConfig.class)
                        .list(new ListOptionsBuilder().withLimit(1L).build());
                controllers.start();
                Quarkus.waitForExit();
                return controllers.stop() ? 0 : 1;
            }
            if (List.of(args).equals(List.of("clean-up"))) {
                cleanUp.run();
                return 0;
            }
            LOG.error("The operator takes no argument, or clean-up.");
            return 2;
        } catch (OperatorException | KubernetesClientException e) {
            LOG.error(
                    "Cannot work with the API server at {}: {}. Check that it is reachable, and that kgres's CRDs and"
                            + " roles are installed.",
                    client.getMasterUrl(),
                    rootCause(e).toString());
            return 1;
        }
    }

    private static Throwable rootCause(Throwable error) {
        return error.getCause() == null || error instanceof ConnectException ? error : rootCause(error.getCause());
    }

    /** The client of the pod's service account, or of {@code KUBECONFIG}. */
    static final class ClientProducer {
        private ClientProducer() {}

        @Singleton
        static KubernetesClient client() {
            return new KubernetesClientBuilder().build();
        }
    }
}
