package dev.kgres.core.normalize;

import dev.kgres.core.conf.Count;
import dev.kgres.core.conf.Gres;
import dev.kgres.core.conf.GresNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Stands in for a missing {@code Gres=}: the lines say what the node has, and without GPU lines detection does. */
final class ImpliedGres {
    private ImpliedGres() {}

    static Gres of(List<NameLines> names, List<DetectedGpu> detected) {
        List<Gres.Entry> entries = new ArrayList<>();
        for (NameLines name : names) {
            boolean byDetection =
                    name.name().equals(GresNames.GPU) && name.lines().isEmpty();
            entries.addAll(totals(
                    byDetection ? detected.stream().map(DetectedGpu::record).toList() : name.lines()));
        }
        return new Gres(entries.stream().filter(entry -> entry.count() > 0).toList());
    }

    /** One entry for each type, whatever its letter case; a single one unless all have a type. */
    private static List<Gres.Entry> totals(List<GresRecord> records) {
        boolean typed = records.stream().allMatch(record -> record.type() != null);
        Map<String, Gres.Entry> byType = new LinkedHashMap<>();
        for (GresRecord record : records) {
            String type = typed ? record.type() : null;
            byType.merge(
                    type == null ? "" : type.toLowerCase(Locale.ROOT),
                    new Gres.Entry(record.name(), type, record.count(), false),
                    (sum, more) -> new Gres.Entry(sum.name(), sum.type(), Count.sum(sum.count(), more.count()), false));
        }
        return List.copyOf(byType.values());
    }
}
