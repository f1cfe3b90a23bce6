package dev.kgres.cli.nvidia;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kgres.api.GresConfig;
import dev.kgres.api.GresConfigSpec;
import dev.kgres.api.NodeSelector;
import dev.kgres.api.yaml.StrictYaml;
import dev.kgres.core.conf.TextFile;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.finding.RefusedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.yaml.snakeyaml.nodes.Node;

/**
 * The GresConfigs for a config file of NVIDIA's device plugin, or for a ConfigMap of such files.
 *
 * @param findings what was not carried over, or needs a further step
 */
public record NvidiaImport(List<GresConfig> configs, List<Finding> findings) {
    /** By this label a node picks one of a ConfigMap's configs. */
    private static final String CONFIG_LABEL = "nvidia.com/device-plugin.config";

    /** Throws {@link RefusedException} with all that is wrong, if the plugin would refuse the file too. */
    public static NvidiaImport read(Path file) {
        List<Finding> findings = new ArrayList<>();
        Section root = parse(file.toString(), TextFile.read(file), findings);
        List<GresConfig> configs = root.hasKind("ConfigMap")
                ? fromConfigMap(root, findings)
                : List.of(GresConfig.of("nvidia", Translation.of(root)));
        if (findings.stream().anyMatch(Finding::isError)) {
            throw new RefusedException(findings);
        }
        return new NvidiaImport(configs, List.copyOf(findings));
    }

    private static List<GresConfig> fromConfigMap(Section configMap, List<Finding> findings) {
        Map<String, Section> files = configMap.get("data").map(Section::entries).orElse(Map.of());
        if (files.isEmpty()) {
            configMap.invalid("is a ConfigMap without data", "Give the one that NVIDIA's chart names in config.name.");
        }
        List<GresConfig> configs = new ArrayList<>();
        files.forEach((key, file) -> file.text().ifPresent(text -> {
            GresConfigSpec spec = Translation.of(parse(key, text, findings));
            NodeSelector selector = files.size() == 1 ? null : new NodeSelector(Map.of(CONFIG_LABEL, key), List.of());
            configs.add(GresConfig.of(nameFor(key, configs), spec.forNodes(selector, null)));
        }));
        if (files.size() > 1) {
            configMap.report(
                    NvidiaCode.NVIDIA_SET_ELSEWHERE,
                    "has several entries, and the choice for nodes without the label " + CONFIG_LABEL + " is not in it",
                    "Remove the nodeSelector of your default config, and give it priority: -1.");
        }
        return configs;
    }

    /** A ConfigMap's keys allow characters that names do not, so two keys can lead to one name. */
    private static String nameFor(String key, List<GresConfig> earlier) {
        String name = ("nvidia-" + key.toLowerCase(Locale.ROOT))
                .replaceAll("[^a-z0-9]+", "-")
                .replaceFirst("-$", "");
        boolean taken = earlier.stream()
                .anyMatch(config -> config.getMetadata().getName().equals(name));
        return taken ? name + "." + earlier.size() : name;
    }

    private static Section parse(String name, String text, List<Finding> findings) {
        List<Node> documents;
        try {
            documents = StrictYaml.documents(name, new ByteArrayInputStream(text.getBytes(UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (documents.size() != 1) {
            throw new RefusedException(NvidiaCode.NVIDIA_CONFIG_INVALID.finding(
                    "%s has %d YAML documents.".formatted(name, documents.size()),
                    "Give one config of NVIDIA's plugin, or one ConfigMap of them."));
        }
        return new Section(name, "", documents.get(0), findings);
    }
}
