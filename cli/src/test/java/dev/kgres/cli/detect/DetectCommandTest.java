package dev.kgres.cli.detect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.api.hardware.HardwareFile;
import dev.kgres.cli.Kgres;
import dev.kgres.core.hardware.Gpu;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DetectCommandTest {
    @TempDir
    Path root;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @Test
    void withoutADriverItSaysWhyAndFails() {
        assertThat(detect("table")).isEqualTo(1);
        assertThat(out.toString()).contains("No GPU was found.");
        assertThat(err.toString()).contains("nvml-unavailable");
    }

    @Test
    void theTableSpellsTypesForGresConf() throws IOException {
        addGpu();
        assertThat(detect("table")).isZero();
        assertThat(out.toString()).contains("/dev/nvidia2  nvidia_l4  0000:3b:00.0  GPU-a");
    }

    @Test
    void theYamlIsAHardwareFile() throws IOException {
        addGpu();
        assertThat(detect("yaml")).isZero();
        Path saved = Files.writeString(root.resolve("node.yaml"), out.toString());
        assertThat(HardwareFile.load(saved.toString()).gpus())
                .extracting(Gpu::uuid)
                .containsExactly("GPU-a");
    }

    private void addGpu() throws IOException {
        Path gpu = Files.createDirectories(root.resolve("driver/nvidia/gpus/0000:3b:00.0"));
        Files.writeString(gpu.resolve("information"), "Model: NVIDIA L4\nGPU UUID: GPU-a\nDevice Minor: 2\n");
    }

    private int detect(String format) {
        return Kgres.run(
                new PrintWriter(out),
                new PrintWriter(err),
                "detect",
                "-o",
                format,
                "--nvml-library=" + root.resolve("absent.so"),
                "--sys-root=" + root,
                "--proc-root=" + root);
    }
}
