package dev.kgres.core.clock;

import java.util.Comparator;
import java.util.List;

/** One clock as it is asked for: by rank, or in MHz. */
public sealed interface Frequency {

    /** Chooses among the supported clocks, of which there is at least one, in any order. */
    default int choose(List<Integer> supportedMHz) {
        return chooseFromDescending(
                supportedMHz.stream().sorted(Comparator.reverseOrder()).toList());
    }

    int chooseFromDescending(List<Integer> clocks);

    /** A position in the list of supported clocks. */
    enum Rank implements Frequency {
        LOW,
        MEDIUM,
        HIGHM1,
        HIGH;

        @Override
        public int chooseFromDescending(List<Integer> clocks) {
            int last = clocks.size() - 1;
            return clocks.get(
                    switch (this) {
                        case HIGH -> 0;
                        case HIGHM1 -> Math.min(1, last);
                        case MEDIUM -> last / 2;
                        case LOW -> last;
                    });
        }
    }

    /** A number, which is rounded up to a supported clock, or down to the highest. */
    record Megahertz(int value) implements Frequency {
        @Override
        public int chooseFromDescending(List<Integer> clocks) {
            return clocks.stream()
                    .filter(clock -> clock >= value)
                    .min(Comparator.naturalOrder())
                    .orElse(clocks.get(0));
        }
    }
}
