package dev.kgres.operator.cluster;

import dev.kgres.api.Condition;
import dev.kgres.api.GresConfig;
import dev.kgres.api.GresConfigStatus;
import dev.kgres.api.config.ParsedConfig;
import java.util.Objects;
import java.util.Optional;

/** The digest of a GresConfig: parsed, and with the verdict that its status holds. */
public record Claimant(String uid, ParsedConfig config, Standing standing) {

    /** What a config may do to nodes. */
    public enum Standing {
        /** Its generation has not been validated yet. */
        PENDING,
        /** It is invalid or paused: it keeps its nodes as they are, and takes no others. */
        FROZEN,
        ACTIVE
    }

    /** Parses only a generation that is new. */
    public static Claimant of(GresConfig config, Optional<Claimant> before) {
        String uid = Objects.requireNonNullElse(config.getMetadata().getUid(), "");
        long generation = config.getMetadata().getGeneration();
        ParsedConfig parsed = before.filter(known -> known.uid.equals(uid))
                .map(Claimant::config)
                .filter(known -> known.source().generation() == generation)
                .orElseGet(() -> new ParsedConfig(config));
        Claimant pending = new Claimant(uid, parsed, Standing.PENDING);
        GresConfigStatus status = config.getStatus();
        if (status == null || status.observedGeneration() != generation) {
            return pending;
        }
        return pending.judged(Condition.find(status.conditions(), GresConfigStatus.VALID)
                .filter(Condition::holds)
                .isPresent());
    }

    public Claimant judged(boolean valid) {
        return new Claimant(uid, config, valid && !config.spec().paused() ? Standing.ACTIVE : Standing.FROZEN);
    }

    public String name() {
        return config.source().name();
    }

    public boolean selects(NodeFacts node) {
        return config.selects(node.name(), node.labels());
    }
}
