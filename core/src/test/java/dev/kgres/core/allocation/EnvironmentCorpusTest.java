package dev.kgres.core.allocation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.core.allocation.Grant.DeviceFile;
import dev.kgres.core.normalize.CorpusCase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class EnvironmentCorpusTest {
    static List<CorpusCase> unbound() throws IOException {
        return RecordedJob.cases(false);
    }

    @ParameterizedTest
    @MethodSource("unbound")
    void givesSlurmsVariablesAndFiles(CorpusCase recorded, @TempDir Path folder) throws IOException {
        RecordedJob job = RecordedJob.of(recorded, folder);

        assertThat(RecordedJob.compared(job.grant().env())).isEqualTo(job.expectedEnv());
        if (job.constrained()) {
            assertThat(job.grant().deviceFiles())
                    .map(DeviceFile::containerPath)
                    .containsExactlyInAnyOrderElementsOf(job.expectedFiles());
        }
    }
}
