package dev.kgres.cli.cluster;

import static dev.kgres.cli.cluster.ClusterCode.CLUSTER_UNUSABLE;

import dev.kgres.core.finding.RefusedException;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which cluster a command talks to, chosen as kubectl chooses it. */
public final class ClusterOptions {
    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The kubeconfig. Default: KUBECONFIG, else ~/.kube/config.")
    private @Nullable Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "The kubeconfig's context. Default: its current.")
    private @Nullable String context;

    /** Does the work with a client, and refuses with the cause if a request fails. */
    public <T> T with(Function<KubernetesClient, T> work) {
        Config config = config();
        config.setRequestRetryBackoffLimit(1);
        try (KubernetesClient client =
                new KubernetesClientBuilder().withConfig(config).build()) {
            return work.apply(client);
        } catch (KubernetesClientException e) {
            throw explain(e, config.getMasterUrl());
        }
    }

    /** Without a context that it knows, fabric8 would fall back to another cluster in silence. */
    private Config config() {
        if (kubeconfig != null && !Files.isReadable(kubeconfig)) {
            throw refusal(kubeconfig + " is not a readable file.", "Check its name and its permissions.");
        }
        Config config;
        try {
            config = kubeconfig == null
                    ? Config.autoConfigure(context)
                    : Config.fromKubeconfig(context, kubeconfig.toFile());
        } catch (RuntimeException e) {
            throw refusal(
                    "The kubeconfig cannot be read: it is empty or malformed.", "kubectl config view tells where.");
        }
        String current = config.getCurrentContext() == null
                ? null
                : config.getCurrentContext().getName();
        if (context != null && !context.equals(current)) {
            throw refusal("The kubeconfig has no context " + context + ".", "kubectl config get-contexts lists them.");
        }
        if (current == null && (kubeconfig != null || config.getCaCertFile() == null)) {
            throw refusal("No cluster is chosen.", "Give --kubeconfig or --context, or set KUBECONFIG.");
        }
        return config;
    }

    private static RefusedException explain(KubernetesClientException error, String server) {
        if (error.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
            return refusal("The cluster at " + server + " does not know kgres's resources.", "Install the chart.");
        }
        return error.getStatus() == null
                ? refusal("Cannot reach " + server + ": " + rootCause(error) + ".", "Try it with kubectl.")
                : refusal(server + " refuses: " + error.getStatus().getMessage(), "Check your rights there.");
    }

    private static Throwable rootCause(Throwable error) {
        return error.getCause() == null || error instanceof ConnectException ? error : rootCause(error.getCause());
    }

    private static RefusedException refusal(String message, String fix) {
        return new RefusedException(CLUSTER_UNUSABLE.finding(message, fix));
    }
}
