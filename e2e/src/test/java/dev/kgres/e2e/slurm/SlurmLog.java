package dev.kgres.e2e.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.e2e.slurm.Answer.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What slurmd printed. Its final list always has names, types, counts, files, cores and links. IDs, and in 22.05 flags,
 * are only in the parsable list, which it prints when it has both fake GPUs and a shared GRES.
 */
record SlurmLog(int status, List<String> lines) {
    private static final Pattern FINAL =
            Pattern.compile("Gres Name=(?<name>\\S+) Type=(?<type>.*?) Count=(?<count>\\d+)"
                    + "(?: Index=\\d+)? ID=\\d+(?: File=(?<files>\\S+))?(?: Cores=(?<cores>\\S*) CoreCnt=\\d+)?"
                    + " (?:Links=)?(?<links>\\S+)(?: Flags=(?<flags>\\S*))?$");
    private static final Pattern PARSABLE = Pattern.compile("GRES_PARSABLE\\[(?<name>\\S+)]\\((?<count>\\d+)\\):"
            + "(?<type>.*?)\\|\\d+\\|(?<cores>.*?)\\|(?<links>.*?)\\|(?<files>.*?)\\|(?:(?<id>.*)\\|)?(?<flags>.*)$");
    private static final Pattern BRACKETS = Pattern.compile("\\[([^]]*)]");

    /** With -G, a generic GRES's duplicate file is only logged; a real start ends there. */
    private static final Pattern REFUSAL = Pattern.compile("fatal: |Waiting for gres.conf file|duplicate device file");

    Answer answer() {
        if (lines.stream().anyMatch(REFUSAL.asPredicate())) {
            return Answer.REFUSED;
        }
        assertThat(status).as("slurmd's exit status after %s", lines).isZero();
        List<Row> rows = new ArrayList<>();
        Pattern form = hasIds() ? PARSABLE : FINAL;
        for (String line : lines) {
            Matcher m = form.matcher(line);
            if (hasIds() && line.contains("(parsable):")) {
                rows.clear();
            } else if (m.find()) {
                rows.add(row(m));
            }
        }
        rows.removeIf(
                row -> row.files().isEmpty() && (row.count() == 0 || row.name().equals("gpu")));
        return new Answer(true, rows);
    }

    /** An answer cut down to what this log shows. */
    Answer shown(Answer answer) {
        boolean hasFlags = hasIds() || lines.stream().anyMatch(line -> line.matches(".*Gres Name=.* Flags=.*"));
        return answer.map(row -> new Row(
                        row.name(),
                        row.type(),
                        row.count(),
                        row.files(),
                        hasIds() || !row.files().isEmpty() ? row.cores() : null,
                        row.links(),
                        hasIds() ? row.uniqueId() : null,
                        hasFlags ? row.flags() : List.of())
                // Slurm takes this flag from records without an ID only after it has logged them.
                .without(hasIds() && row.uniqueId() != null ? "" : "UUID"));
    }

    boolean hasIds() {
        return lines.stream().anyMatch(line -> line.contains("(parsable):"));
    }

    private Row row(Matcher m) {
        String files = value(m, "files");
        String flags = value(m, "flags");
        return new Row(
                m.group("name"),
                value(m, "type"),
                Long.parseLong(m.group("count")),
                files == null
                        ? List.of()
                        : Stream.of(files.split(",(?![^\\[]*])"))
                                .flatMap(SlurmLog::expand)
                                .toList(),
                value(m, "cores"),
                value(m, "links"),
                hasIds() ? value(m, "id") : null,
                flags == null || flags.isEmpty() ? List.of() : List.of(flags.split(",")));
    }

    private static String value(Matcher m, String group) {
        return "(null)".equals(m.group(group)) ? null : m.group(group);
    }

    /** Not kgres's own hostlist, which is under test. */
    private static Stream<String> expand(String name) {
        Matcher m = BRACKETS.matcher(name);
        if (!m.find()) {
            return Stream.of(name);
        }
        List<String> names = new ArrayList<>();
        for (String range : m.group(1).split(",", -1)) {
            String[] ends = range.split("-", -1);
            for (int n = Integer.parseInt(ends[0]); n <= Integer.parseInt(ends[ends.length - 1]); n++) {
                names.add(m.replaceFirst(("%0" + ends[0].length() + "d").formatted(n)));
            }
        }
        return names.stream().flatMap(SlurmLog::expand);
    }
}
