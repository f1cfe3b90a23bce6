package dev.kgres.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;

/** Kubernetes' label selector, with the bounds that CEL needs. */
@Part
public record NodeSelector(
        @JsonPropertyDescription("Labels that the node must have, with these values.") @Size(max = 64)
        Map<String, String> matchLabels,

        @JsonPropertyDescription("Requirements that must all hold.") @Size(max = 64)
        List<Requirement> matchExpressions) {

    public NodeSelector {
        matchLabels = Absent.asEmpty(matchLabels);
        matchExpressions = Absent.asEmpty(matchExpressions);
    }

    public boolean matches(Map<String, String> labels) {
        return labels.entrySet().containsAll(matchLabels.entrySet())
                && matchExpressions.stream().allMatch(requirement -> requirement.matches(labels));
    }

    /** How a label relates to the values. */
    public enum Operator {
        @JsonProperty("In")
        IN,
        @JsonProperty("NotIn")
        NOT_IN,
        @JsonProperty("Exists")
        EXISTS,
        @JsonProperty("DoesNotExist")
        DOES_NOT_EXIST
    }

    /** One of {@code matchExpressions}. */
    @Part
    @ValidationRule(
            value = "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
            message = "In and NotIn need values; Exists and DoesNotExist take none")
    public record Requirement(
            @JsonPropertyDescription("The label's key.") @Required @Size(min = 1, max = 317)
            String key,

            @JsonPropertyDescription("How the label relates to the values.") @Required
            Operator operator,

            @JsonPropertyDescription("The values for In and NotIn.") @Size(max = 10_000)
            List<String> values) {

        public Requirement {
            values = Absent.asEmpty(values);
        }

        boolean matches(Map<String, String> labels) {
            String value = labels.get(key);
            return switch (operator) {
                case IN -> value != null && values.contains(value);
                case NOT_IN -> value == null || !values.contains(value);
                case EXISTS -> value != null;
                case DOES_NOT_EXIST -> value == null;
            };
        }
    }
}
