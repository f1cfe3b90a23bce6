package dev.kgres.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** One of a GresConfig's {@code sharesPerGpu}. */
@Part
public record SharesPerGpu(
        @JsonPropertyDescription("The resource that the GPUs have when whole, such as nvidia.com/gpu.")
        @Required
        @Size(min = 1, max = 317)
        String resource,

        @JsonPropertyDescription("The kind of share: shard or mps. Default: shard.") @Pattern("^(shard|mps)$") @Nullable
        String name,

        @JsonPropertyDescription("The shares of each GPU.") @Required @Min(1) @Max(65_536)
        int count) {}
