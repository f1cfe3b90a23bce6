package dev.kgres.e2e.cluster.harness;

import static dev.kgres.e2e.cluster.harness.Cluster.PROJECT;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** kgres as Helm installs it, from the packaged chart. */
public final class Release {
    public static final String NAMESPACE = "kgres";
    public static final Path CHART = PROJECT.resolve("charts/kgres");
    public static final Path RESOURCES = PROJECT.resolve("e2e/src/test/resources/cluster");

    private Release() {}

    /** Installs or upgrades, with the tests' values and these NAME=VALUE settings. */
    public static void install(String... settings) {
        Path packaged = Cluster.FOLDER.resolve("kgres-" + System.getProperty("kgres.version") + ".tgz");
        if (!Files.exists(packaged)) {
            helm("package", CHART.toString(), "--destination", Cluster.FOLDER.toString());
        }
        install(packaged, settings);
    }

    public static void install(Path chart, String... settings) {
        helm(
                "upgrade",
                "kgres",
                chart.toString(),
                "--install",
                "--create-namespace",
                "--wait",
                "--values=" + RESOURCES.resolve("values.yaml"),
                "--set=" + String.join(",", settings));
    }

    public static String helm(String... arguments) {
        return Command.run(Command.join(List.of("helm", "--namespace", NAMESPACE), arguments));
    }
}
