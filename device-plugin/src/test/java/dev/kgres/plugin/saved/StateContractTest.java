package dev.kgres.plugin.saved;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a release saved opens, whole, in every later one. Add a sample for each new version, and never edit one. */
class StateContractTest {

    @ParameterizedTest
    @ValueSource(strings = "state-v1.json")
    void nothingOfAStoredStateIsLost(String sample) throws IOException {
        String stored = Files.readString(Path.of("src/test/resources/stored", sample));

        String again = StateFormat.write(StateFormat.read(stored));

        assertKept(bodyOf(stored), bodyOf(again), "");
    }

    private static JsonNode bodyOf(String text) throws IOException {
        return new ObjectMapper().readTree(text.substring(text.indexOf('\n')));
    }

    private static void assertKept(JsonNode stored, JsonNode again, String path) {
        if (stored.isObject()) {
            stored.properties()
                    .forEach(field ->
                            assertKept(field.getValue(), again.path(field.getKey()), path + "." + field.getKey()));
        } else if (stored.isArray()) {
            assertThat(again.size()).as(path).isEqualTo(stored.size());
            for (int at = 0; at < stored.size(); at++) {
                assertKept(stored.get(at), again.path(at), path + "[" + at + "]");
            }
        } else {
            assertThat(again).as(path).isEqualTo(stored);
        }
    }
}
