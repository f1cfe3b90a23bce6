package dev.kgres.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.util.StdConverter;

/** Takes a GresConfig's spec through a plain mapper, because fabric8's breaks {@code JsonUnwrapped}. */
final class FlatSpec {
    private static final ObjectMapper JSON = new ObjectMapper();

    private FlatSpec() {}

    static final class Writer extends StdConverter<GresConfigSpec, JsonNode> {
        @Override
        public JsonNode convert(GresConfigSpec spec) {
            return JSON.valueToTree(spec);
        }
    }

    static final class Reader extends StdConverter<JsonNode, GresConfigSpec> {
        @Override
        public GresConfigSpec convert(JsonNode json) {
            return JSON.convertValue(json, GresConfigSpec.class);
        }
    }
}
