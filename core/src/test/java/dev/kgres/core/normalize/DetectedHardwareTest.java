package dev.kgres.core.normalize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.core.conf.GresConf;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.hardware.Attachment;
import dev.kgres.core.hardware.CpuSet;
import dev.kgres.core.hardware.Gpu;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.hardware.MigInstance;
import dev.kgres.core.hardware.Topology;
import dev.kgres.core.hardware.Vendor;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Normalization against hardware, which the corpus's fake GPUs cannot show. */
class DetectedHardwareTest {
    /** As on many two-socket hosts: even CPUs on one socket, odd ones on the other, and second threads after all. */
    private static final Topology INTERLEAVED = new Topology(
            2,
            Stream.of("0,4", "2,6", "1,5", "3,7")
                    .map(DetectedHardwareTest::cpus)
                    .toList(),
            new TreeMap<>());

    private static final Gpu A100 =
            gpu(Vendor.NVIDIA, "NVIDIA A100-SXM4-80GB", "/dev/nvidia1", "0,2,4,6", List.of(-1, 4, 0), null);
    private static final Gpu L4 = gpu(Vendor.NVIDIA, "NVIDIA L4", "/dev/nvidia0", "1,3,5,7", List.of(4, -1, 0), null);
    private static final Gpu INTEL = gpu(Vendor.INTEL, "UHD 770", "/dev/dri/renderD128", null, List.of(), null);

    @Test
    void withoutGresOrLinesDetectionSaysWhatTheNodeHas() {
        Normalized result = normalize("AutoDetect=full", null, A100, L4, INTEL);

        assertThat(parsable(result))
                .containsExactly(
                        "GRES_PARSABLE[gpu](1):nvidia_a100-sxm4-80gb|8|0-1|-1,4|/dev/nvidia1|GPU-nvidia1|HAS_FILE,HAS_TYPE,ENV_NVML",
                        "GRES_PARSABLE[gpu](1):nvidia_l4|8|2-3|4,-1|/dev/nvidia0|GPU-nvidia0|HAS_FILE,HAS_TYPE,ENV_NVML");
        assertThat(result.gres()).hasToString("gpu:nvidia_a100-sxm4-80gb:1,gpu:nvidia_l4:1");
        assertThat(result.findings()).isEmpty();
    }

    @Test
    void withoutGresTheLinesSayWhatTheNodeHas() {
        Normalized result =
                normalize("AutoDetect=nvml\nName=gpu File=/dev/nvidia0\nName=shard Count=4", null, A100, L4, INTEL);

        assertThat(result.gres()).hasToString("gpu:1,shard:4");
        assertThat(result.findings()).map(Finding::code).containsExactly("gpu-left-out");
    }

    @Test
    void autoDetectPicksTheVendorAndTheMethod() {
        assertThat(parsable(normalize("AutoDetect=oneapi", "gpu:1", A100, L4, INTEL)))
                .containsExactly("GRES_PARSABLE[gpu](1):(null)|8|(null)|-1|/dev/dri/renderD128|HAS_FILE,ENV_ONEAPI");
        assertThat(parsable(normalize("AutoDetect=nvidia", "gpu:1", A100, L4, INTEL)))
                .containsExactly(
                        "GRES_PARSABLE[gpu](1):(null)|8|2-3|(null)|/dev/nvidia0|GPU-nvidia0|HAS_FILE,ENV_NVML");
        assertThat(normalize("AutoDetect=full", null, INTEL).records()).hasSize(1);
        assertThat(normalize("AutoDetect=rsmi", null, INTEL).records()).isEmpty();
        assertThat(normalize("AutoDetect=off", null, INTEL).records()).isEmpty();
    }

    @Test
    void coresAreAbstractWhereCpusAreInterleaved() {
        Normalized result = normalize("AutoDetect=nvml\nName=gpu File=/dev/nvidia0 Cores=2,3", null, L4);

        assertThat(result.records()).map(GresRecord::cores).containsExactly(new Cores("2-3", cpus("1,3,5,7")));
        assertThat(result.findings()).isEmpty();
    }

    @Test
    void theKernelsCpuNumbersInCoresAreRecognized() {
        Normalized result = normalize("AutoDetect=nvml\nName=gpu File=/dev/nvidia0 Cores=1,3,5,7", null, L4);

        assertThat(result.records()).isEmpty();
        assertThat(result.findings()).map(Finding::code).contains("cores-mismatch", "cores-are-threads");
        assertThat(result.findings().get(0).fix()).isEqualTo("Those CPUs are Cores=2-3.");
    }

    @Test
    void coresOfAGpuWhoseAffinityIsUnknownAreNoMismatch() {
        assertThat(normalize("AutoDetect=oneapi\nName=gpu File=/dev/dri/renderD128 Cores=0-1", null, INTEL)
                        .records())
                .hasSize(1);
    }

    @Test
    void aMigInstanceIsNamedForItsParentAndProfile() {
        MigInstance instance = new MigInstance("MIG-1", "3g.40gb", 1, 0, List.of("/dev/cap21", "/dev/cap22"), null);
        Gpu split = gpu(Vendor.NVIDIA, A100.model(), "/dev/nvidia1", "0,2,4,6", List.of(-1), List.of(instance));

        assertThat(parsable(normalize("AutoDetect=nvml", null, split)))
                .containsExactly(
                        "GRES_PARSABLE[gpu](1):nvidia_a100_3g.40gb|8|0-1|(null)|/dev/nvidia1,/dev/cap21,/dev/cap22|MIG-1"
                                + "|HAS_FILE,HAS_TYPE,ENV_NVML,UUID,MIG");
    }

    @Test
    void aGpuInMigModeWithoutInstancesGetsAFinding() {
        Gpu empty = gpu(Vendor.NVIDIA, A100.model(), "/dev/nvidia1", null, List.of(), List.of());

        assertThat(normalize("AutoDetect=nvml", null, empty).findings())
                .map(Finding::code)
                .containsExactly("mig-without-instances");
    }

    @Test
    void gpusThatFillTheRestTakeExplicitEnvFlagsExceptNoGpuEnv() {
        String lines = "AutoDetect=nvml\nName=gpu File=/dev/nvidia0 Flags=";

        assertThat(normalize(lines + "opencl_env,env_uuid,explicit", "gpu:2", A100, L4)
                        .records()
                        .get(0)
                        .flags())
                .containsExactly(Flag.EXPLICIT, Flag.HAS_FILE, Flag.UUID, Flag.ENV_OPENCL);
        assertThat(normalize(lines + "no_gpu_env", "gpu:2", A100, L4)
                        .records()
                        .get(0)
                        .flags())
                .containsExactly(Flag.HAS_FILE, Flag.ENV_NVML);
    }

    @Test
    void aHugeCountOfGpusCostsNothing() {
        assertThat(normalize("AutoDetect=nvml", "gpu:8000P", A100, L4).records())
                .hasSize(2);
    }

    private static Normalized normalize(String gresConf, String gres, Gpu... gpus) {
        return Normalizer.normalize(
                GresConf.parse("gres.conf", gresConf).forNode("n", gres, null),
                Detection.of(Hardware.of(INTERLEAVED, List.of(gpus))),
                file -> true);
    }

    private static List<String> parsable(Normalized result) {
        return result.records().stream().map(record -> record.parsable(8)).toList();
    }

    private static Gpu gpu(
            Vendor vendor, String model, String file, String cpus, List<Integer> links, List<MigInstance> mig) {
        Attachment attachment = new Attachment(null, List.of(), cpus == null ? null : cpus(cpus), null);
        return new Gpu(
                vendor,
                model,
                "GPU-" + file.substring(5),
                file,
                List.of(),
                attachment,
                links,
                0,
                mig,
                Gpu.Facts.UNKNOWN);
    }

    private static CpuSet cpus(String text) {
        return CpuSet.parse(text).orElseThrow();
    }
}
