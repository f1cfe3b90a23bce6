package dev.kgres.api.yaml;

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
        @Nullable Pattern pattern) {

    static Bounds of(AnnotatedElement field) {
        return new Bounds(
                field.getAnnotation(Size.class),
                field.getAnnotation(Min.class),
                field.getAnnotation(Max.class),
                field.getAnnotation(Pattern.class));
    }

    /** Words that follow the field's name. */
    Optional<String> problem(Object value) {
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

    private Optional<String> sizeProblem(int actual, String unit) {
        if (size != null && actual > size.max()) {
            return Optional.of("has more than " + size.max() + " " + unit);
        }
        return size != null && actual < size.min() ? Optional.of("is empty") : Optional.empty();
    }

    private Optional<String> patternProblem(String text) {
        return pattern == null || text.matches(pattern.value())
                ? Optional.empty()
                : Optional.of("is " + Spelling.quote(text) + ", which does not match " + pattern.value());
    }

    private Optional<String> rangeProblem(double actual) {
        if (min != null && actual < min.value()) {
            return Optional.of("is less than " + (long) min.value());
        }
        return max != null && actual > max.value()
                ? Optional.of("is more than " + (long) max.value())
                : Optional.empty();
    }
}
