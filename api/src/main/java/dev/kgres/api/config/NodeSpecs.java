package dev.kgres.api.config;

import static dev.kgres.api.config.ConfigCode.CONFIG_NOT_FOR_NODE;

import dev.kgres.api.GresConfig;
import dev.kgres.api.GresNodeSpec;
import dev.kgres.api.Settings;
import dev.kgres.core.conf.AutoDetect;
import dev.kgres.core.conf.SlurmConfig;
import dev.kgres.core.conf.Spelling;
import dev.kgres.core.config.NodeConfig;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.finding.RefusedException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** One node's configuration, for the plugin and the commands, which have no operator to work it out. */
public final class NodeSpecs {
    private NodeSpecs() {}

    /**
     * The config that has this node: of those whose {@code nodeNames} admit it, the first by priority and name. Labels
     * are unknown outside a cluster, so a choice that would depend on them is refused.
     */
    public static GresConfig choose(List<GresConfig> configs, String nodeName) {
        List<ParsedConfig> parsed = configs.stream().map(ParsedConfig::new).toList();
        List<Finding> errors =
                parsed.stream().flatMap(config -> config.specErrors().stream()).toList();
        List<ParsedConfig> candidates = parsed.stream()
                .filter(config -> config.names(nodeName))
                .sorted(Comparator.comparing(ParsedConfig::rank))
                .toList();
        if (candidates.isEmpty()) {
            throw errors.isEmpty()
                    ? refusal(
                            "No GresConfig's nodeNames has " + nodeName + ".",
                            "Name a node with --node. The first config has "
                                    + Spelling.quote(
                                            String.valueOf(parsed.get(0).spec().nodeNames())) + ".")
                    : new RefusedException(errors);
        }
        ParsedConfig first = candidates.get(0);
        if (candidates.size() > 1 && first.spec().nodeSelector() != null) {
            throw refusal(
                    "Whether %s or %s has %s depends on the node's labels."
                            .formatted(
                                    first.source().name(),
                                    candidates.get(1).source().name(),
                                    nodeName),
                    "Give a file with only the one that you mean.");
        }
        return configs.get(parsed.indexOf(first));
    }

    /** Refuses a config that is invalid for this node. */
    public static GresNodeSpec forNode(GresConfig config, String nodeName) {
        return new ParsedConfig(config).specFor(nodeName);
    }

    public static NodeConfig toCore(GresNodeSpec spec) {
        Settings settings = spec.settings();
        SlurmConfig slurm = new SlurmConfig(
                AutoDetect.valueOf(spec.autoDetect().toUpperCase(Locale.ROOT)),
                settings.gres(),
                settings.gresTypes(),
                spec.lines().stream().map(CoreConfig::confLine).toList());
        return CoreConfig.of(slurm, settings);
    }

    private static RefusedException refusal(String message, String fix) {
        return new RefusedException(CONFIG_NOT_FOR_NODE.finding(message, fix));
    }
}
