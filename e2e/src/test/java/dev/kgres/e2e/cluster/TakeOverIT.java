package dev.kgres.e2e.cluster;

import static dev.kgres.e2e.cluster.harness.Cluster.eventually;
import static dev.kgres.e2e.cluster.harness.Cluster.kubectl;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.api.Condition;
import dev.kgres.e2e.cluster.harness.ClusterTest;
import dev.kgres.e2e.cluster.harness.Command;
import dev.kgres.e2e.cluster.harness.Config;
import dev.kgres.e2e.cluster.harness.Machine;
import dev.kgres.e2e.cluster.harness.NvidiaPlugin;
import dev.kgres.e2e.cluster.harness.TestNode;
import dev.kgres.e2e.cluster.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Living beside NVIDIA's stack: its plugin, and the GPU Operator's driver container. */
class TakeOverIT extends ClusterTest {

    @Test
    void replacesNvidiasPluginUnderARunningPod() throws IOException {
        startOver("nvlink8");
        Workload old;
        try (NvidiaPlugin nvidia = new NvidiaPlugin()) {
            nvidia.register();
            TestNode.awaitOffer(GPU, 8);
            old = pods.run(GPU, 2);

            Config.deliver("");
            eventually(() -> assertThat(TestNode.condition("Ready").message()).contains("NVIDIA"));
        }
        eventually(() -> assertThat(TestNode.condition("Ready")).matches(Condition::holds));
        TestNode.awaitOffer(GPU, 8);

        assertThat(pods.run(GPU, 6).gpuUuids())
                .doesNotContain(old.env().get("NVIDIA_VISIBLE_DEVICES").split(",", -1));
        eventually(() -> assertThat(TestNode.status().used()).isEqualTo(8));
    }

    @Test
    void letsGoOfADriverContainersLibraryForAnUpgrade() throws IOException {
        startOver("nvlink8", "nvidia.devRoot=" + Machine.FOLDER);
        Command.run("cp", "--archive", "--one-file-system", "/dev", Machine.FOLDER.toString());
        Files.delete(Path.of("/dev/nvidia0"));
        Config.apply("");
        TestNode.awaitOffer(GPU, 8);
        Workload pod = pods.run(GPU, 8);
        assertThat(pod.deviceFiles()).contains("/dev/nvidia0");
        pod.end();
        assertThat(Machine.nvml().isInUse()).isTrue();

        kubectl("label", "node", TestNode.NAME, "nvidia.com/gpu.deploy.device-plugin=paused-for-driver-upgrade");
        try {
            TestNode.awaitOffer(Map.of());
            eventually(() -> assertThat(Machine.nvml().isInUse()).isFalse());
        } finally {
            kubectl("label", "node", TestNode.NAME, "nvidia.com/gpu.deploy.device-plugin-");
        }
        TestNode.awaitOffer(GPU, 8);
    }
}
