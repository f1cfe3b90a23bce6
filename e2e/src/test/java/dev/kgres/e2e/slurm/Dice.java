package dev.kgres.e2e.slurm;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** The seeded choices of one case. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        // Neighbouring seeds would otherwise start with nearly the same numbers.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    String oneOf(String... choices) {
        return oneOf(List.of(choices));
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }

    <T> List<T> sometimesShuffled(int chance, List<T> items) {
        return percent(chance) ? shuffled(items) : new ArrayList<>(items);
    }
}
