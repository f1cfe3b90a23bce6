package dev.kgres.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A GresConfig's {@code hooks}. It names files, and never holds a command. */
@Part
public record HookSettings(
        @JsonPropertyDescription("A file in the chart's hook folder, run once before a holder first starts.")
        @Size(max = 253)
        @Pattern(FILE_NAME)
        @Nullable
        String prolog,

        @JsonPropertyDescription("A file in the chart's hook folder, run once when a holder has ended.")
        @Size(max = 253)
        @Pattern(FILE_NAME)
        @Nullable
        String epilog,

        @JsonPropertyDescription("How long a hook may run. The kubelet waits 30 s for a prolog. Default: 20.")
        @Min(1)
        @Max(25)
        @Nullable
        Integer timeoutSeconds) {

    private static final String FILE_NAME = "^[A-Za-z0-9_][A-Za-z0-9._-]*$";

    public Duration timeout() {
        return Duration.ofSeconds(timeoutSeconds == null ? 20 : timeoutSeconds);
    }
}
