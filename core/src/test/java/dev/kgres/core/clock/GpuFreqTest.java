package dev.kgres.core.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kgres.core.clock.Frequency.Megahertz;
import dev.kgres.core.clock.Frequency.Rank;
import dev.kgres.core.finding.RefusedException;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuFreqTest {
    @Test
    void readsBothClocksInAnyOrderAndCase() {
        assertThat(GpuFreq.parse(" Memory = HIGH , verbose,450\n"))
                .isEqualTo(new GpuFreq(new Megahertz(450), Rank.HIGH, true));
        assertThat(GpuFreq.parse("low,highm1")).isEqualTo(new GpuFreq(Rank.HIGHM1, null, false));
    }

    @Test
    void theDefaultFillsOnlyWhatIsLeftOpen() {
        assertThat(GpuFreq.parse("low").orElse(GpuFreq.parse("high,memory=medium")))
                .isEqualTo(new GpuFreq(Rank.LOW, Rank.MEDIUM, false));
    }

    @ParameterizedTest
    @CsvSource({
        "fast,fast",
        "1200MHz,1200MHz",
        "0,0",
        "-5,-5",
        "99999999999,99999999999",
        "sm=high,sm",
        "memory=,\"\"",
        "',',empty"
    })
    void refusesByName(String request, String named) {
        assertThatThrownBy(() -> GpuFreq.parse(request))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(named);
    }

    @ParameterizedTest
    @CsvSource({"high,1400", "highm1,1200", "medium,1200", "low,200", "1,200", "800,800", "801,1200", "9000,1400"})
    void choosesAsSlurmDoes(String request, int chosen) {
        assertThat(GpuFreq.parse(request).graphics().choose(List.of(800, 1400, 200, 1200)))
                .isEqualTo(chosen);
    }

    @Property(seed = "1", tries = 200)
    void alwaysChoosesASupportedClock(
            @ForAll @Size(min = 1, max = 6) List<@IntRange(min = 1, max = 50) Integer> clocks,
            @ForAll Rank rank,
            @ForAll @IntRange(min = 1, max = 60) int asked) {
        assertThat(rank.choose(clocks)).isIn(clocks);
        assertThat(new Megahertz(asked).choose(clocks))
                .isIn(clocks)
                .isGreaterThanOrEqualTo(Math.min(asked, Collections.max(clocks)));
    }
}
