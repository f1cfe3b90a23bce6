package dev.kgres.operator.cluster;

import dev.kgres.api.config.Rank;
import dev.kgres.operator.cluster.Claimant.Standing;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The configs that lay claim to one node. */
public record Claims(NodeFacts node, @Nullable Report report, List<Claimant> claimants) {

    /** A config's claim to a node. */
    public record Claim(Claimant claimant, Rank rank) {}

    /** Whether a config that may want this node is still to be validated. A rename must not retire it meanwhile. */
    public boolean undecided() {
        return claimants.stream()
                .anyMatch(claimant ->
                        claimant.standing() == Standing.PENDING && (claimant.selects(node) || has(claimant)));
    }

    /** The strongest first. */
    public List<Claim> ranked() {
        return claimants.stream()
                .flatMap(claimant -> claim(claimant).stream())
                .sorted(Comparator.comparing(Claim::rank))
                .toList();
    }

    public boolean has(Claimant claimant) {
        return report != null && report.follows(claimant.name());
    }

    /** An edit that is not in force changes neither a config's nodes nor its priority. */
    private Optional<Claim> claim(Claimant claimant) {
        if (claimant.standing() == Standing.ACTIVE) {
            return claimant.selects(node)
                    ? Optional.of(new Claim(claimant, claimant.config().rank()))
                    : Optional.empty();
        }
        return report != null && has(claimant)
                ? Optional.of(
                        new Claim(claimant, new Rank(report.spec().source().priority(), claimant.name())))
                : Optional.empty();
    }
}
