package dev.kgres.cli.nvidia;

import static dev.kgres.cli.nvidia.NvidiaCode.NVIDIA_CONFIG_INVALID;
import static dev.kgres.cli.nvidia.NvidiaCode.NVIDIA_UNKNOWN_SETTING;

import dev.kgres.core.conf.Spelling;
import dev.kgres.core.finding.Code;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.finding.SourceLine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A value in NVIDIA's config, with its path and line. It remembers which of its keys were asked for, so that no setting
 * is passed over in silence. A value of the wrong form is reported, and reads as absent.
 */
final class Section {
    private static final Set<String> TRUE = Set.of("true", "yes", "on");
    private static final Set<String> FALSE = Set.of("false", "no", "off");

    private final String file;
    private final String path;
    private final Node node;
    private final List<Finding> findings;
    private final Set<String> askedFor = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Section> children = new ArrayList<>();

    Section(String file, String path, Node node, List<Finding> findings) {
        this.file = file;
        this.path = path;
        this.node = node;
        this.findings = findings;
    }

    /** As in the plugin, keys ignore case and null stands for absent. */
    Optional<Section> get(String key) {
        askedFor.add(key);
        List<Node> values = tuples().stream()
                .filter(tuple -> key.equalsIgnoreCase(keyOf(tuple)))
                .map(NodeTuple::getValueNode)
                .toList();
        if (values.size() > 1) {
            child(pathOf(key), values.get(1)).invalid("is given twice", "Keep one.");
        }
        return values.stream()
                .findFirst()
                .filter(value -> !value.getTag().equals(Tag.NULL))
                .map(value -> child(pathOf(key), value));
    }

    /** All entries of a mapping whose keys are the user's own. */
    Map<String, Section> entries() {
        Map<String, Section> entries = new LinkedHashMap<>();
        tuples().forEach(tuple -> get(keyOf(tuple)).ifPresent(value -> entries.put(keyOf(tuple), value)));
        return entries;
    }

    /** A list's items; any other value counts as a list of one. */
    List<Section> items() {
        if (!(node instanceof SequenceNode list)) {
            return List.of(this);
        }
        List<Section> items = new ArrayList<>();
        list.getValue().forEach(item -> items.add(child(path + "[" + items.size() + "]", item)));
        return items;
    }

    Optional<String> text() {
        return node instanceof ScalarNode scalar ? Optional.of(scalar.getValue()) : invalid("must be text", "");
    }

    boolean is(String text) {
        return node instanceof ScalarNode scalar && scalar.getValue().equals(text);
    }

    /** Whether it is a Kubernetes object of this kind. That makes {@code kind} no known key. */
    boolean hasKind(String kind) {
        return tuples().stream()
                .anyMatch(tuple -> keyOf(tuple).equals("kind")
                        && tuple.getValueNode() instanceof ScalarNode value
                        && value.getValue().equals(kind));
    }

    Optional<String> oneOf(String... choices) {
        return text().flatMap(text -> List.of(choices).contains(text)
                ? Optional.of(text)
                : invalid("is " + Spelling.quote(text), Spelling.hint(text, List.of(choices))));
    }

    Optional<Boolean> bool() {
        return text().map(text -> text.toLowerCase(Locale.ROOT))
                .flatMap(text -> TRUE.contains(text) || FALSE.contains(text)
                        ? Optional.of(TRUE.contains(text))
                        : invalid("is " + Spelling.quote(text), "Write true or false."));
    }

    boolean isOn(String key) {
        return get(key).flatMap(Section::bool).orElse(false);
    }

    Optional<Integer> number(int least, int most) {
        return text().flatMap(text ->
                text.matches("\\d{1,9}") && Integer.parseInt(text) >= least && Integer.parseInt(text) <= most
                        ? Optional.of(Integer.parseInt(text))
                        : invalid(
                                "is " + Spelling.quote(text), "Write a number from %d to %d.".formatted(least, most)));
    }

    <T> Optional<T> invalid(String predicate, String fix) {
        report(NVIDIA_CONFIG_INVALID, predicate, fix.isEmpty() ? "Compare it with NVIDIA's examples." : fix);
        return Optional.empty();
    }

    /** Reports a sentence of which this setting is the subject. */
    void report(Code code, String predicate, String fix) {
        int line = node.getStartMark().getLine() + 1;
        Finding finding = code.finding((path.isEmpty() ? "The config" : path) + " " + predicate + ".", fix)
                .at(new SourceLine(file, line));
        if (!findings.contains(finding)) {
            findings.add(finding);
        }
    }

    /** Whether it has keys, and nothing asked for any of them. */
    boolean hasOnlyUnknownKeys() {
        return !tuples().isEmpty() && tuples().stream().map(Section::keyOf).noneMatch(askedFor::contains);
    }

    /** Reports the keys that nothing asked for, in this and every mapping that was read below it. */
    void reportUnknownKeys() {
        for (NodeTuple tuple : askedFor.isEmpty() ? List.<NodeTuple>of() : tuples()) {
            String key = keyOf(tuple);
            if (!askedFor.contains(key)) {
                new Section(file, pathOf(key), tuple.getKeyNode(), findings)
                        .report(
                                NVIDIA_UNKNOWN_SETTING,
                                "is no setting of NVIDIA's plugin, and is left out",
                                Spelling.hint(key, askedFor));
            }
        }
        children.forEach(Section::reportUnknownKeys);
    }

    private List<NodeTuple> tuples() {
        if (node instanceof MappingNode mapping) {
            return mapping.getValue();
        }
        invalid("must be a mapping of keys to values", "");
        return List.of();
    }

    private static String keyOf(NodeTuple tuple) {
        return tuple.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
    }

    private String pathOf(String key) {
        return path.isEmpty() ? key : path + "." + key;
    }

    private Section child(String childPath, Node value) {
        Section child = new Section(file, childPath, value, findings);
        children.add(child);
        return child;
    }
}
