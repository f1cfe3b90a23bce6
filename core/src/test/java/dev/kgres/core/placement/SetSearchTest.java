package dev.kgres.core.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class SetSearchTest {
    /** Few distinct values make many ties, which is where the later criteria matter. */
    private static long[][] randomAffinity(int size, int values, Random random) {
        long[][] affinity = new long[size][size];
        for (int a = 0; a < size; a++) {
            for (int b = 0; b < a; b++) {
                affinity[a][b] = random.nextInt(values);
                affinity[b][a] = affinity[a][b];
            }
        }
        return affinity;
    }

    private static int noneOrAFew(Random random) {
        int half = random.nextInt();
        return random.nextBoolean() ? 0 : half & random.nextInt();
    }

    private static int[] members(int mask) {
        return IntStream.range(0, Integer.SIZE)
                .filter(at -> (mask >> at & 1) == 1)
                .toArray();
    }

    /** The score of every subset, by the definition. */
    private static long[] allScores(long[][] affinity) {
        long[] scores = new long[1 << affinity.length];
        for (int mask = 0; mask < scores.length; mask++) {
            for (int a = 0; a < affinity.length; a++) {
                for (int b = 0; b < a; b++) {
                    scores[mask] += (mask >> a & mask >> b & 1) * affinity[a][b];
                }
            }
        }
        return scores;
    }

    private static long bestWithin(long[] scores, int mask, int size) {
        long best = 0;
        for (int subset = mask; subset != 0; subset = (subset - 1) & mask) {
            if (Integer.bitCount(subset) == Math.min(size, Integer.bitCount(mask))) {
                best = Math.max(best, scores[subset]);
            }
        }
        return best;
    }

    @Property(seed = "11", tries = 400)
    void agreesWithBruteForceUpToSixteen(@ForAll @IntRange(min = 2, max = 16) int gpus, @ForAll long seed) {
        Random random = new Random(seed);
        long[][] affinity = randomAffinity(gpus, 1 + random.nextInt(4), random);
        int all = (1 << gpus) - 1;
        int busy = noneOrAFew(random) & all & ~1;
        int required = noneOrAFew(random) & all & ~busy & ~1;
        int free = all & ~busy & ~required;
        int count = 1 + random.nextInt(Integer.bitCount(free));
        int size = Integer.bitCount(required) + count;

        long[] scores = allScores(affinity);
        int[] possible = IntStream.rangeClosed(0, all)
                .filter(mask -> (mask & ~free) == 0 && Integer.bitCount(mask) == count)
                .toArray();
        long top = Arrays.stream(possible)
                .mapToLong(mask -> scores[mask | required])
                .max()
                .orElseThrow();
        record Ranked(int mask, long next, long rest) {}
        Ranked expected = Arrays.stream(possible)
                .filter(mask -> scores[mask | required] == top)
                .mapToObj(mask -> new Ranked(mask, bestWithin(scores, free & ~mask, size), scores[free & ~mask]))
                .max(Comparator.comparingLong(Ranked::next)
                        .thenComparingLong(Ranked::rest)
                        .thenComparing(ranked -> members(ranked.mask()), (a, b) -> Arrays.compare(b, a)))
                .orElseThrow();

        assertThat(new SetSearch(affinity).best(members(required), members(free), count))
                .containsExactly(members(expected.mask()));
    }

    @Test
    void aboveSixteenItFindsAnIslandAndPrefersOneThatIsAlreadyBroken() {
        long[][] affinity = new long[64][64];
        for (int a = 0; a < 64; a++) {
            for (int b = 0; b < 64; b++) {
                affinity[a][b] = a != b && a % 8 == b % 8 ? 1 : 0;
            }
        }
        int[] free = IntStream.range(0, 64).filter(gpu -> gpu != 5).toArray();

        assertThat(new SetSearch(affinity).best(new int[0], free, 4)).containsExactly(13, 21, 29, 37);
        assertThat(new SetSearch(affinity).best(new int[] {5}, free, 2)).containsExactly(13, 21);
    }

    @Property(seed = "12", tries = 20)
    void anyLargeRequestGetsThatManyDistinctCandidates(
            @ForAll @IntRange(min = 17, max = 1024) int gpus, @ForAll long seed) {
        Random random = new Random(seed);
        int count = 1 + random.nextInt(gpus);

        int[] chosen = new SetSearch(randomAffinity(gpus, 3, random))
                .best(new int[0], IntStream.range(0, gpus).toArray(), count);

        assertThat(chosen).hasSize(count).doesNotHaveDuplicates();
    }
}
