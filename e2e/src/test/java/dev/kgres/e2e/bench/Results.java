package dev.kgres.e2e.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One contender's samples, by what was measured. */
final class Results {
    private final Map<String, List<Double>> samples = new LinkedHashMap<>();

    void add(String measure, double sample) {
        samples.computeIfAbsent(measure, name -> new ArrayList<>()).add(sample);
    }

    /** A Markdown table. A p99 is given where there are at least 100 samples. */
    String beside(Results peer) {
        StringBuilder table = new StringBuilder("""
                | Measure | kgres | p99 | NVIDIA's | p99 | Ratio | Samples |
                |---|--:|--:|--:|--:|--:|--:|
                """);
        samples.forEach((measure, ours) -> {
            List<Double> theirs = peer.samples.get(measure);
            double theirMedian = quantile(theirs, 0.5);
            table.append("| %s | %s | %s | %s | %s | %s | %d, %d |\n"
                    .formatted(
                            measure,
                            rounded(quantile(ours, 0.5)),
                            p99(ours),
                            rounded(theirMedian),
                            p99(theirs),
                            theirMedian == 0 ? "" : rounded(quantile(ours, 0.5) / theirMedian),
                            ours.size(),
                            theirs.size()));
        });
        return table.toString();
    }

    private static String p99(List<Double> samples) {
        return samples.size() < 100 ? "" : rounded(quantile(samples, 0.99));
    }

    private static double quantile(List<Double> samples, double fraction) {
        return samples.stream().sorted().toList().get((int) (fraction * samples.size()));
    }

    private static String rounded(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}
