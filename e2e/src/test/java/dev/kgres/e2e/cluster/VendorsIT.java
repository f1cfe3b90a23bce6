package dev.kgres.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.core.hardware.Gpu;
import dev.kgres.e2e.cluster.harness.ClusterTest;
import dev.kgres.e2e.cluster.harness.Config;
import dev.kgres.e2e.cluster.harness.Machine;
import dev.kgres.e2e.cluster.harness.TestNode;
import dev.kgres.e2e.cluster.harness.Workload;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** GPUs that are detected from sysfs and procfs alone. */
class VendorsIT extends ClusterTest {
    private static final String NO_NVML = "nvidia.driverRoot=";

    @Test
    void amd() throws IOException {
        startOver("amd", NO_NVML);
        Config.apply("autoDetect: rsmi");
        TestNode.awaitOffer("amd.com/gpu", 4);

        Workload pod = pods.run("amd.com/gpu", 2);

        assertThat(pod.env()).containsEntry("ROCR_VISIBLE_DEVICES", "0,1").doesNotContainKey("CUDA_VISIBLE_DEVICES");
        assertThat(pod.deviceFiles()).hasSize(5).contains("/dev/kfd");
    }

    @Test
    void intel() throws IOException {
        startOver("intel", NO_NVML);
        Config.apply("autoDetect: oneapi\nexclude: [/dev/dri/renderD128]");
        TestNode.awaitOffer("gpu.intel.com/i915", 1);

        Workload pod = pods.run("gpu.intel.com/i915", 1);

        assertThat(pod.env()).containsEntry("ZE_AFFINITY_MASK", "0").containsEntry("SLURM_JOB_GPUS", "1");
        assertThat(pod.deviceFiles()).containsExactlyInAnyOrder("/dev/dri/renderD129", "/dev/dri/card2");
    }

    @Test
    void nvidiaWithoutItsLibrary() throws IOException {
        startOver("nvlink8", NO_NVML);
        Config.apply("autoDetect: nvidia");
        TestNode.awaitOffer(GPU, 8);

        Workload pod = pods.run(GPU, 1);

        Gpu gpu = Machine.gpu(Integer.parseInt(pod.env().get("SLURM_JOB_GPUS")));
        assertThat(pod.env()).containsEntry("NVIDIA_VISIBLE_DEVICES", gpu.uuid());
        assertThat(pod.deviceFiles()).contains(gpu.file());
    }
}
