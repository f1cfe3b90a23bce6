package dev.kgres.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** A GresConfig's {@code gpuFreq}. */
@Part
public record GpuFreqSettings(
        @JsonProperty("default")
        @JsonPropertyDescription(
                "The clocks of a pod that asks for none, such as high,memory=high. Default:" + " leave them alone.")
        @Size(min = 1, max = 256)
        @Nullable
        String defaultFreq,

        @JsonPropertyDescription("Let a pod ask for clocks with the annotation kgres.dev/gpu-freq.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean allowAnnotation) {}
