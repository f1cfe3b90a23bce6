package dev.kgres.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.api.GresConfig;
import dev.kgres.api.GresConfigSpec;
import dev.kgres.api.GresNode;
import dev.kgres.api.GresNodeStatus;
import dev.kgres.api.config.NodeSpecs;
import dev.kgres.api.hardware.HardwareFile;
import dev.kgres.api.hardware.HardwareSpec;
import dev.kgres.cli.Kgres;
import dev.kgres.e2e.operator.ApiServer;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanClusterIT {
    @Test
    void showsTheChangeOfEachNodeFromTheHardwareThatItReportsAndWritesNothing(@TempDir Path folder) throws Exception {
        try (ApiServer server = ApiServer.start(folder)) {
            KubernetesClient client = server.client();
            GresConfig applied =
                    client.resource(GresConfig.of("pool", GresConfigSpec.EMPTY)).create();
            addNode(client, applied, "gpu1", "nvlink8");
            addNode(client, applied, "gpu2", "nvlink8");
            addNode(client, applied, "gpu3", "mixed-pcie");
            Path file = Files.writeString(folder.resolve("edit.yaml"), """
                    apiVersion: kgres.dev/v1alpha1
                    kind: GresConfig
                    metadata: {name: pool}
                    spec:
                      exclude: [/dev/nvidia0]
                    """);

            assertThat(plan(server, file))
                    .containsIgnoringWhitespaces("gpu[1-2] (pool): changes WHAT NOW THEN nvidia.com/gpu 8 7 gpu:0")
                    .containsIgnoringWhitespaces("gpu3 (pool): changes WHAT NOW THEN nvidia.com/gpu 6 5 gpu:3");
            assertThat(plan(server, file, "--node", "gpu2", "-o", "json"))
                    .containsIgnoringWhitespaces("\"node\": \"gpu2\"", "\"outcome\": \"changed\"", "\"after\": 7")
                    .doesNotContain("gpu1");
            assertThat(client.resource(applied).get().getMetadata().getResourceVersion())
                    .isEqualTo(applied.getMetadata().getResourceVersion());
        }
    }

    private static void addNode(KubernetesClient client, GresConfig config, String name, String profile) {
        client.resource(new NodeBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .endMetadata()
                        .build())
                .create();
        GresNode node = new GresNode();
        node.getMetadata().setName(name);
        node.setSpec(NodeSpecs.forNode(config, name));
        GresNode created = client.resource(node).create();
        HardwareSpec hardware = HardwareSpec.from(HardwareFile.load(profile));
        created.setStatus(
                new GresNodeStatus(1, List.of(), 0, 0, 0, "", "", "", List.of(), List.of(), List.of(), hardware));
        client.resource(created).updateStatus();
    }

    private static String plan(ApiServer server, Path file, String... more) {
        StringWriter out = new StringWriter();
        Stream<String> args = Stream.of("plan", "--cluster", "-f=" + file, "--kubeconfig=" + server.kubeconfig());
        int status = Kgres.run(
                new PrintWriter(out),
                new PrintWriter(out),
                Stream.concat(args, Stream.of(more)).toArray(String[]::new));
        assertThat(status).as(out.toString()).isZero();
        return out.toString();
    }
}
