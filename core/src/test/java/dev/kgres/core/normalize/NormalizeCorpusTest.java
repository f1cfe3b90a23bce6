package dev.kgres.core.normalize;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kgres.core.finding.Finding;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class NormalizeCorpusTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    record Printed(
            String name,
            String type,
            long count,
            List<String> files,
            String cores,
            String links,
            String uniqueId,
            List<String> flags) {

        static Printed of(GresRecord record) {
            return new Printed(
                    record.spelledName(),
                    record.type(),
                    record.count(),
                    record.files(),
                    Objects.toString(record.cores(), null),
                    Objects.toString(record.links(), null),
                    record.uniqueId(),
                    record.flags().stream().map(Flag::label).toList());
        }
    }

    static List<CorpusCase> cases() throws IOException {
        return CorpusCase.load("normalize.jsonl");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void givesSlurmsAnswer(CorpusCase recorded, @TempDir Path folder) throws IOException {
        Normalized result = Normalizer.normalize(recorded.config(folder), recorded.detection(), CorpusCase::fileExists);

        assertThat(result.ok())
                .as("%s: %s", recorded, result.findings())
                .isEqualTo(recorded.expected().get("ok").asBoolean());
        if (result.ok()) {
            assertThat(result.records().stream().map(Printed::of))
                    .as("%s", recorded)
                    .containsExactly(JSON.treeToValue(recorded.expected().get("records"), Printed[].class));
        } else {
            assertThat(result.findings()).anyMatch(Finding::isError);
        }
    }
}
