package dev.kgres.core.conf;

import dev.kgres.core.finding.RefusedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the lines that apply to a node, without a pass over a file that has a line for each. */
final class NodeIndex {
    private static final Pattern ONE_NAME = Pattern.compile("[\\w.-]+");

    private record Listed(Hostlist nodes, int position) {}

    private final List<ConfLine> lines;
    private final List<Integer> forAll = new ArrayList<>();
    private final Map<String, List<Integer>> byName = new HashMap<>();
    private final List<Listed> byList = new ArrayList<>();

    NodeIndex(List<ConfLine> lines, Report report) {
        this.lines = lines;
        for (int position = 0; position < lines.size(); position++) {
            ConfLine line = lines.get(position);
            String nodes = line.nodeName();
            if (nodes == null) {
                forAll.add(position);
            } else if (ONE_NAME.matcher(nodes).matches()) {
                byName.computeIfAbsent(nodes, name -> new ArrayList<>(1)).add(position);
            } else {
                try {
                    byList.add(new Listed(Hostlist.parse(nodes), position));
                } catch (RefusedException e) {
                    reportInvalid(line, e, report);
                }
            }
        }
    }

    /** Slurm skips a line whose list it cannot read. A range beyond the limit is refused wherever it stands. */
    private static void reportInvalid(ConfLine line, RefusedException refusal, Report report) {
        refusal.findings().forEach(cause -> {
            if (cause.code().equals(ConfCode.RANGE_TOO_WIDE.id())) {
                report.refuse(cause.at(line.source()));
            } else {
                report.add(ConfCode.NODE_NAME_INVALID
                        .finding(cause.message() + " The line applies to no node.", cause.fix())
                        .at(line.source()));
            }
        });
    }

    /** In the file's order. */
    List<ConfLine> linesFor(String nodeName) {
        return Stream.of(
                        forAll,
                        byName.getOrDefault(nodeName, List.of()),
                        byName.getOrDefault(Hostlist.shortName(nodeName), List.of()),
                        byList.stream()
                                .filter(listed -> listed.nodes.matchesNode(nodeName))
                                .map(Listed::position)
                                .toList())
                .flatMap(List::stream)
                .distinct()
                .sorted()
                .map(lines::get)
                .toList();
    }
}
