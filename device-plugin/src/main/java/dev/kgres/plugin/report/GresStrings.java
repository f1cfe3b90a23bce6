package dev.kgres.plugin.report;

import dev.kgres.core.hardware.CpuSet;
import dev.kgres.plugin.seat.Seat;
import dev.kgres.plugin.state.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** The strings of {@code scontrol show node}, such as {@code gpu:a100:2(IDX:1,3)}. */
final class GresStrings {
    private static final String NONE = "N/A";

    private GresStrings() {}

    static String used(List<Standing> standings) {
        return join(standings, standing -> standing.heldIds().size());
    }

    static String drained(List<Standing> standings) {
        List<Standing> drained =
                standings.stream().filter(Standing::isFaultedOrDrained).toList();
        return drained.isEmpty()
                ? NONE
                : join(drained, standing -> Math.max(1, standing.seat().shares()));
    }

    private static String join(List<Standing> standings, ToIntFunction<Standing> units) {
        Map<String, List<Standing>> byGres = new TreeMap<>();
        for (Standing standing : standings) {
            Seat seat = standing.seat();
            String gres = seat.gresName()
                    + (seat.device().type() == null ? "" : ":" + seat.device().type());
            byGres.computeIfAbsent(gres, unused -> new ArrayList<>()).add(standing);
        }
        return byGres.entrySet().stream()
                .map(gres -> {
                    CpuSet indexes = CpuSet.of(gres.getValue().stream()
                            .filter(standing -> units.applyAsInt(standing) > 0)
                            .mapToInt(standing -> standing.seat().device().index()));
                    return gres.getKey() + ":"
                            + gres.getValue().stream().mapToInt(units).sum() + "(IDX:"
                            + (indexes.isEmpty() ? NONE : indexes) + ")";
                })
                .collect(Collectors.joining(","));
    }
}
