package dev.kgres.e2e.cluster;

import static dev.kgres.e2e.cluster.harness.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.e2e.cluster.harness.ClusterTest;
import dev.kgres.e2e.cluster.harness.Config;
import dev.kgres.e2e.cluster.harness.TestNode;
import dev.kgres.e2e.cluster.harness.Workload;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Resource names, exclusions and labels, on a node with three models whose minors are not in PCI order. */
class MixedNodeIT extends ClusterTest {

    @BeforeAll
    static void install() throws IOException {
        startOver("mixed-pcie");
    }

    @Test
    void eachModelHasItsOwnResourceAndAnExcludedGpuHasNone() {
        Config.apply("""
                resourceNames: {"gpu:a100": example.org/a100, "gpu:l4": example.org/l4}
                exclude: ["0000:4b:00.0"]
                """);
        TestNode.awaitOffer(Map.of("example.org/a100", 2, "example.org/l4", 1, GPU, 2));

        Workload a100 = pods.run("example.org/a100", 2);
        Workload l4 = pods.run("example.org/l4", 1);

        assertThat(a100.env()).containsEntry("SLURM_JOB_GPUS", "0,1");
        assertThat(a100.deviceFiles()).contains("/dev/nvidia2", "/dev/nvidia3").doesNotContain("/dev/nvidia0");
        assertThat(l4.env()).containsEntry("SLURM_JOB_GPUS", "5").containsEntry("CUDA_VISIBLE_DEVICES", "0");
        assertThat(l4.deviceFiles()).contains("/dev/nvidia4").doesNotContain("/dev/nvidia5");
    }

    @Test
    void featureLabelsComeAndGoWithTheirSetting() {
        Config.apply("featureLabels: true");
        eventually(() -> assertThat(TestNode.labels())
                .containsEntry("nvidia.com/cuda.driver-version.full", "570.86.15")
                .containsKeys("nvidia.com/gpu.product", "nvidia.com/gpu.count", "nvidia.com/gpu.memory"));

        Config.apply("");
        eventually(() -> assertThat(TestNode.labels().keySet()).noneMatch(label -> label.startsWith("nvidia.com/")));
    }
}
