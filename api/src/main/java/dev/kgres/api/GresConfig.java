package dev.kgres.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What an administrator applies. */
@Group("kgres.dev")
@Version("v1alpha1")
@Categories("kgres")
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonClassDescription("States which GRES a set of nodes should have, as Slurm's gres.conf and Gres= do.")
@AdditionalPrinterColumn(name = "Valid", jsonPath = ".status.conditions[?(@.type==\"Valid\")].status")
@AdditionalPrinterColumn(name = "Matched", type = AdditionalPrinterColumn.Type.INTEGER, jsonPath = ".status.matched")
@AdditionalPrinterColumn(name = "Updated", type = AdditionalPrinterColumn.Type.INTEGER, jsonPath = ".status.updated")
@AdditionalPrinterColumn(name = "Ready", type = AdditionalPrinterColumn.Type.INTEGER, jsonPath = ".status.ready")
@AdditionalPrinterColumn(name = "Failing", type = AdditionalPrinterColumn.Type.INTEGER, jsonPath = ".status.failing")
@AdditionalPrinterColumn(name = "State", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason")
@AdditionalPrinterColumn(
        name = "Age",
        type = AdditionalPrinterColumn.Type.DATE,
        jsonPath = ".metadata.creationTimestamp")
@AdditionalPrinterColumn(
        name = "Priority",
        type = AdditionalPrinterColumn.Type.INTEGER,
        jsonPath = ".spec.priority",
        priority = 1)
@AdditionalPrinterColumn(name = "Gres", jsonPath = ".spec.gres", priority = 1)
public final class GresConfig extends CustomResource<GresConfigSpec, GresConfigStatus> {
    private static final long serialVersionUID = 1;

    private transient @Nullable Path file;

    public static GresConfig of(String name, GresConfigSpec spec) {
        GresConfig config = new GresConfig();
        config.getMetadata().setName(name);
        config.setSpec(spec);
        return config;
    }

    /** The file that it was read from, beside which an Include is looked for. Null in a cluster. */
    public @Nullable Path file() {
        return file;
    }

    public void readFrom(Path origin) {
        file = origin;
    }

    /** Never null: a config without a spec has an empty one. */
    @Override
    @JsonSerialize(converter = FlatSpec.Writer.class)
    @JsonDeserialize(converter = FlatSpec.Reader.class)
    public GresConfigSpec getSpec() {
        return spec == null ? GresConfigSpec.EMPTY : spec;
    }
}
