package dev.kgres.core.normalize;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.kgres.core.conf.GresConf;
import dev.kgres.core.hardware.Gpu;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.hardware.MigInstance;
import dev.kgres.core.hardware.Vendor;
import java.util.List;
import org.junit.jupiter.api.Test;

class FakeGpusTest {
    @Test
    void aMaskIsHexadecimalAndDetectionIsOnWhateverAutoDetectSays() {
        Detection detection =
                parse("\uFEFF# two\r\n\r\nt4|16|~F0F0|(null)|/dev/nvidia0").detection();
        GresConf conf = GresConf.parse("gres.conf", "AutoDetect=off\nName=gpu File=/dev/nvidia0 Cores=12-15,4-7");

        assertThat(Normalizer.normalize(conf.forNode("n", null, null), detection, file -> true)
                        .records())
                .map(record -> record.cores().text())
                .containsExactly("4-7,12-15");
    }

    @Test
    void everyMalformedLineIsNamed() {
        assertThatThrownBy(() -> parse(
                        "t4|8||/dev/nvidia0\nt4|many|0|-1|/dev/nvidia1\nt4|8|0-8|-1|/dev/nvidia2\nt4|8|~G|-1|/dev/a"))
                .hasMessageContainingAll(
                        "fake_gpus.conf:1", "fake_gpus.conf:2", "fake_gpus.conf:3", "fake_gpus.conf:4");
    }

    @Test
    void theHardwareHasTheGpusInPciOrderWithTheirInstances() {
        Hardware hardware = parse("""
                mi250|8|4-7|0,-1,0|/dev/dri/renderD128|(null)|amd_gpu_env
                nvidia_a100_3g.40gb|8|0-3|(null)|/dev/nvidia0,/dev/cap1,/dev/cap2|MIG-a
                nvidia_a100_1g.10gb|8|0-3|(null)|/dev/nvidia0,/dev/cap3,/dev/cap4|MIG-b
                t4|8|0-3|-1,2,0|/dev/nvidia1|GPU-1
                """).hardware();

        assertThat(hardware.topology().cpuCount()).isEqualTo(8);
        assertThat(hardware.gpus())
                .extracting(Gpu::vendor, Gpu::model, Gpu::links)
                .containsExactly(
                        tuple(Vendor.NVIDIA, "t4", List.of(-1, 2, 0)),
                        tuple(Vendor.AMD, "mi250", List.of(0, -1, 0)),
                        tuple(Vendor.NVIDIA, "nvidia_a100", List.of()));
        assertThat(hardware.gpus().get(2).migInstances())
                .extracting(MigInstance::uuid, MigInstance::profile)
                .containsExactly(tuple("MIG-a", "3g.40gb"), tuple("MIG-b", "1g.10gb"));
    }

    private static FakeGpus parse(String text) {
        return FakeGpus.parse("fake_gpus.conf", text, null);
    }
}
