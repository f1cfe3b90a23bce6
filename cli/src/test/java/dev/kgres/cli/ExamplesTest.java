package dev.kgres.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.Quantity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExamplesTest {
    private static final Pattern PREVIEW = Pattern.compile("# Preview: kgres plan -f (\\S+) --hardware (\\S+)");

    static List<Path> examples() throws IOException {
        try (Stream<Path> files = Files.list(Run.ROOT.resolve("deploy/examples"))) {
            return files.filter(file -> file.toString().endsWith(".yaml"))
                    .sorted()
                    .toList();
        }
    }

    /** On the hardware that the example's preview command names, or else on the default profile. */
    @ParameterizedTest
    @MethodSource("examples")
    void plansWithoutAWarningAndOffersWhatItsPodAsksFor(Path example) throws IOException {
        Matcher preview = PREVIEW.matcher(Files.readString(example));
        String profile = "nvlink8";
        if (preview.find()) {
            assertThat(Run.ROOT.resolve(preview.group(1))).isEqualTo(example);
            profile = preview.group(2);
        }

        Run run = Run.kgres("plan", "-f", example, "--hardware", profile, "-o", "json");

        assertThat(run.json().get("findings"))
                .allMatch(finding -> finding.get("severity").asText().equals("info"));
        Map<String, Long> offered = new HashMap<>();
        run.json()
                .get("resources")
                .forEach(resource -> offered.put(
                        resource.get("name").asText(), resource.get("count").asLong()));
        assertThat(offered).isNotEmpty();
        for (JsonNode document : new YAMLMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(example.toFile())
                .readAll()) {
            document.findValues("limits").stream()
                    .flatMap(JsonNode::propertyStream)
                    .forEach(limit -> assertThat(offered.get(limit.getKey()))
                            .as(limit.getKey())
                            .isGreaterThanOrEqualTo(
                                    new Quantity(limit.getValue().asText())
                                            .getNumericalAmount()
                                            .longValue()));
        }
    }
}
