package dev.kgres.plugin.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Random interleavings of admissions, exits, faults, config changes and crashes, each made from its seed. */
class SimulationTest {
    private static final long HISTORIES = Long.getLong("kgres.histories", 4_000);

    @Test
    void bothPromisesHoldAfterEveryStep() {
        assertThat(firstBreach(Sabotage.NONE)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void aBrokenRuleIsCaught(Sabotage sabotage) {
        assertThat(firstBreach(sabotage)).get().asString().doesNotContain("has not reached its config");
    }

    private static Optional<String> firstBreach(Sabotage sabotage) {
        return LongStream.range(0, HISTORIES)
                .mapToObj(seed -> breachOf(seed, sabotage))
                .flatMap(Optional::stream)
                .findFirst();
    }

    private static Optional<String> breachOf(long seed, Sabotage sabotage) {
        try {
            new History(seed, sabotage).run();
            return Optional.empty();
        } catch (Promises.Broken broken) {
            return Optional.of("Seed " + seed + ": " + broken.getMessage());
        }
    }
}
