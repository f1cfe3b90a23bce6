package dev.kgres.core.normalize;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kgres.core.conf.GresConf;
import dev.kgres.core.conf.SlurmConfig;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.hardware.Topology;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** One answer recorded from Slurm. The README beside the corpus describes its fields. */
public record CorpusCase(JsonNode json) {
    private static final Set<String> ABSENT = Set.of("/dev/nvidia99", "/dev/absent0");

    /** All cases of normalize.jsonl or env.jsonl. */
    public static List<CorpusCase> load(String file) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        List<CorpusCase> cases = new ArrayList<>();
        try (InputStream in = CorpusCase.class.getResourceAsStream("/slurm-corpus/" + file)) {
            for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
                cases.add(new CorpusCase(mapper.readTree(line)));
            }
        }
        return cases;
    }

    public static boolean fileExists(String file) {
        return !ABSENT.contains(file);
    }

    /** The answer of Slurm 26.05. */
    public JsonNode expected() {
        return json.has("expectNewest") ? json.get("expectNewest") : json.get("expect");
    }

    /** Writes gres.conf and its includes into the folder, and reads them. */
    public SlurmConfig config(Path folder) throws IOException {
        for (Map.Entry<String, JsonNode> include : json.path("includes").properties()) {
            Files.writeString(
                    folder.resolve(include.getKey()), include.getValue().asText());
        }
        Path gresConf = Files.writeString(folder.resolve("gres.conf"), text("gresConf"));
        return GresConf.read(gresConf)
                .forNode(text("node"), Objects.requireNonNullElse(text("gres"), ""), text("gresTypes"));
    }

    public Detection detection() {
        return text("fakeGpus") == null
                ? Detection.none(topology())
                : fakeGpus().detection();
    }

    public Hardware hardware() {
        return text("fakeGpus") == null
                ? Hardware.of(topology(), List.of())
                : fakeGpus().hardware();
    }

    private FakeGpus fakeGpus() {
        return FakeGpus.parse("fake_gpus.conf", text("fakeGpus"), topology());
    }

    private Topology topology() {
        JsonNode shape = json.get("topology");
        return Topology.regular(
                shape.get("sockets").asInt(),
                shape.get("coresPerSocket").asInt(),
                shape.get("threadsPerCore").asInt());
    }

    private String text(String field) {
        return json.get(field).textValue();
    }

    @Override
    public String toString() {
        return text("name");
    }
}
