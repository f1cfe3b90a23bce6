package dev.kgres.cli.trial;

import static dev.kgres.cli.Run.kgres;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TryCommandTest {

    @Test
    void theReadmeShowsItsRealOutput() throws IOException {
        List<String> shown = Files.readAllLines(Run.ROOT.resolve("README.md")).stream()
                .dropWhile(line -> !line.startsWith("The hardware is simulated"))
                .takeWhile(line -> !line.equals("```"))
                .filter(line -> !line.strip().equals("..."))
                .toList();

        Run run = kgres("try", "--request", "nvidia.com/gpu=2");

        assertThat(run.status()).isZero();
        assertThat(shown).isNotEmpty();
        assertThat(run.out().lines().toList()).containsSubsequence(shown);
    }

    @Test
    void podsGetDisjointGpusUntilNoneIsLeft() {
        Run run = kgres(
                "try",
                "--request",
                "nvidia.com/gpu=4",
                "--request",
                "nvidia.com/gpu=4",
                "--request",
                "nvidia.com/gpu=1");

        assertThat(run.out()).contains("SLURM_JOB_GPUS=0,1,2,3", "SLURM_JOB_GPUS=4,5,6,7");
        assertThat(run.err()).contains("Pod 3 asks for nvidia.com/gpu=1, and does not start. The node has 0 free");
        assertThat(run.status()).isEqualTo(1);
    }

    @Test
    void servesSlurmsFilesWithoutDetection(@TempDir Path dir) throws IOException {
        Path conf = Files.writeString(
                dir.resolve("gres.conf"),
                "AutoDetect=nvml\nName=gpu File=/dev/nvidia[0-1]\nName=bandwidth Count=4 Flags=CountOnly\n");

        Run run = kgres(
                "try",
                "--gres-conf",
                conf,
                "--no-detect",
                "--request",
                "nvidia.com/gpu=2",
                "--request",
                "kgres.dev/bandwidth=3");

        assertThat(run.out())
                .contains("CUDA_VISIBLE_DEVICES=0,1", "kgres.dev/bandwidth=3. That is a count on the Node");
        assertThat(run.status()).isZero();
    }

    @Test
    void aResourceThatIsNotOfferedIsRefusedByName() {
        Run run = kgres("try", "--request", "amd.com/gpu=1");

        assertThat(run.err()).contains("does not offer amd.com/gpu");
        assertThat(run.status()).isEqualTo(1);
    }

    @Test
    void aRequestWithoutACountIsWrongUsage() {
        Run run = kgres("try", "--request", "nvidia.com/gpu");

        assertThat(run.err()).contains("RESOURCE=N");
        assertThat(run.status()).isEqualTo(2);
    }
}
