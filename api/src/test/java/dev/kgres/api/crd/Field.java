package dev.kgres.api.crd;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A field of a CRD, by its path such as {@code spec.lines[].name}. */
record Field(String path, JsonNode schema, boolean required) {

    static List<Field> all(JsonNode crd) {
        List<Field> fields = new ArrayList<>();
        collect("", Crds.schema(crd), fields);
        return fields;
    }

    private static void collect(String prefix, JsonNode parent, List<Field> fields) {
        List<String> required =
                parent.path("required").valueStream().map(JsonNode::asText).toList();
        parent.path("properties").properties().stream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(property -> {
                    String path = prefix + property.getKey();
                    fields.add(new Field(path, property.getValue(), required.contains(property.getKey())));
                    collect(path + ".", property.getValue(), fields);
                    collect(path + "[].", property.getValue().path("items"), fields);
                });
    }

    String description() {
        return schema.path("description").asText();
    }

    String type() {
        return type(schema);
    }

    List<String> values() {
        JsonNode values = schema.has("items") ? schema.at("/items/enum") : schema.path("enum");
        return values.valueStream().map(JsonNode::asText).toList();
    }

    String limits() {
        List<String> limits = new ArrayList<>(required ? List.of("required") : List.of());
        if (!values().isEmpty()) {
            limits.add("`" + String.join("`, `", values()) + "`");
        }
        for (String bound : List.of("minimum", "maximum", "maxLength", "maxItems", "maxProperties")) {
            if (schema.has(bound) && Math.abs(schema.get(bound).asDouble()) < Integer.MAX_VALUE) {
                limits.add(bound + " " + schema.get(bound).asLong());
            }
        }
        return String.join("; ", limits);
    }

    private static String type(JsonNode schema) {
        if (schema.has("items")) {
            return "list of " + type(schema.get("items"));
        }
        if (schema.has("additionalProperties")) {
            return "map of " + type(schema.get("additionalProperties"));
        }
        return schema.path("type").asText("integer or string");
    }
}
