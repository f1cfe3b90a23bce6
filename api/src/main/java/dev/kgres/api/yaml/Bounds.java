package dev.kgres.api.yaml;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.kgres.core.conf.Spelling;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import java.lang.reflect.AnnotatedElement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The limits that a field has in its CRD. */
record Bounds(
        @Nullable Size size,
        @Nullable Min min,
        @Nullable Max max,
        @Nullable Pattern pattern,
        @Nullable JsonPropertyDescription description) {

    /** The words follow the field's name. */
    record Problem(String words, String fix) {}

    static Bounds of(AnnotatedElement field) {
        return new Bounds(
                field.getAnnotation(Size.class),
                field.getAnnotation(Min.class),
                field.getAnnotation(Max.class),
                field.getAnnotation(Pattern.class),
                field.getAnnotation(JsonPropertyDescription.class));
    }

    Optional<Problem> problem(Object value) {
        if (value instanceof String text) {
            return sizeProblem(text.length(), "characters").or(() -> patternProblem(text));
        }
        if (value instanceof List<?> list) {
            return sizeProblem(list.size(), "entries");
        }
        if (value instanceof Map<?, ?> map) {
            return sizeProblem(map.size(), "entries");
        }
        return value instanceof Number number ? rangeProblem(number.doubleValue()) : Optional.empty();
    }

    private Optional<Problem> sizeProblem(int actual, String unit) {
        if (size != null && actual > size.max()) {
            return found("has more than " + size.max() + " " + unit, "Shorten it.");
        }
        return size != null && actual < size.min()
                ? found("is empty", "Give it a value, or remove it.")
                : Optional.empty();
    }

    private Optional<Problem> patternProblem(String text) {
        if (pattern == null || text.matches(pattern.value())) {
            return Optional.empty();
        }
        return found(
                "is " + Spelling.quote(text) + ", which does not match " + pattern.value(),
                description == null ? "Write " + pattern.value() + "." : "Write what it takes: " + description.value());
    }

    private Optional<Problem> rangeProblem(double actual) {
        if (min != null && actual < min.value()) {
            return found("is less than " + (long) min.value(), "Raise it.");
        }
        return max != null && actual > max.value()
                ? found("is more than " + (long) max.value(), "Lower it.")
                : Optional.empty();
    }

    private static Optional<Problem> found(String words, String fix) {
        return Optional.of(new Problem(words, fix));
    }
}
