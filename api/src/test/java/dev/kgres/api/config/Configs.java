package dev.kgres.api.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.kgres.api.GresConfig;
import dev.kgres.api.GresConfigSpec;
import dev.kgres.api.yaml.StrictYaml;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.finding.RefusedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Configs for tests. */
final class Configs {
    static final String HEAD = "apiVersion: kgres.dev/v1alpha1\nkind: GresConfig\nmetadata: {name: test}\n";

    private Configs() {}

    static GresConfig config(String name, String spec) {
        try {
            var in = new ByteArrayInputStream(spec.getBytes(UTF_8));
            return GresConfig.of(
                    name, StrictYaml.read("spec", in, GresConfigSpec.class).get(0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> refusal(ThrowingCallable action) {
        return catchThrowableOfType(RefusedException.class, action).findings().stream()
                .map(Finding::oneLine)
                .toList();
    }
}
