package dev.kgres.plugin;

import dev.kgres.api.GresNodeSpec;
import dev.kgres.api.config.GresConfigFile;
import dev.kgres.api.config.NodeSpecs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** GresConfigs for tests, written as an administrator would. */
public final class Specs {
    public static final String NODE = "node1";

    private Specs() {}

    /** A whole file around the inside of a one-line spec, such as {@code gres: "gpu:2"}. */
    public static String yaml(String spec) {
        return "apiVersion: kgres.dev/v1alpha1\nkind: GresConfig\nmetadata: {name: test}\nspec: {" + spec + "}\n";
    }

    public static GresNodeSpec of(String spec) {
        try {
            Path file = Files.writeString(Files.createTempFile("kgres", ".yaml"), yaml(spec));
            try {
                return NodeSpecs.forNode(GresConfigFile.read(file).get(0), NODE);
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
