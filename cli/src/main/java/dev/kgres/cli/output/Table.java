package dev.kgres.cli.output;

import dev.kgres.core.finding.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows in aligned columns, as kubectl prints them. A column that is empty in every row is left out. */
public final class Table {
    private static final String GAP = "  ";

    private final List<Row> rows = new ArrayList<>();

    private record Row(Style style, List<String> cells) {}

    public Table(String... headings) {
        row(Style.BOLD, (Object[]) headings);
    }

    /** One cell for each heading. A null or empty cell is shown as a dash. */
    public Table row(Style style, @Nullable Object... cells) {
        rows.add(new Row(
                style,
                Arrays.stream(cells)
                        .map(cell -> cell == null ? "" : Text.printable(cell.toString()))
                        .toList()));
        return this;
    }

    public boolean isEmpty() {
        return rows.size() == 1;
    }

    List<String> lines(boolean colour) {
        int[] columns = IntStream.range(0, rows.get(0).cells().size())
                .filter(column -> isEmpty() || width(column, 1) > 0)
                .toArray();
        int[] widths = Arrays.stream(columns).map(column -> width(column, 0)).toArray();
        List<String> lines = new ArrayList<>();
        for (Row row : rows) {
            StringBuilder line = new StringBuilder();
            for (int at = 0; at < columns.length; at++) {
                String cell = row.cells().get(columns[at]);
                String shown = cell.isEmpty() && !lines.isEmpty() ? "-" : cell;
                line.append(shown)
                        .append(" ".repeat(widths[at] - shown.length()))
                        .append(GAP);
            }
            lines.add(row.style().apply(line.toString().stripTrailing(), colour));
        }
        return lines;
    }

    private int width(int column, int firstRow) {
        return rows.stream()
                .skip(firstRow)
                .mapToInt(row -> row.cells().get(column).length())
                .max()
                .orElse(0);
    }
}
