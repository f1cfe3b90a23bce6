package dev.kgres.core.conf;

import dev.kgres.core.finding.RefusedException;
import dev.kgres.core.finding.SourceLine;
import java.util.Iterator;
import java.util.regex.Pattern;

/** Applies the rules that all of Slurm's files share: {@code #} comments, a joining backslash, and escapes. */
final class LogicalLines implements Iterator<LogicalLines.Line> {
    private static final int LONGEST = 1 << 20;
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);

    /** A logical line, and the place where it starts. */
    record Line(SourceLine source, String text) {}

    private final String fileName;
    private final Iterator<String> physical;
    private int number;

    LogicalLines(String fileName, String text) {
        this.fileName = fileName;
        this.physical = text.lines().iterator();
    }

    @Override
    public boolean hasNext() {
        return physical.hasNext();
    }

    @Override
    public Line next() {
        SourceLine source = new SourceLine(fileName, number + 1);
        StringBuilder joined = new StringBuilder();
        boolean continued = true;
        while (continued && physical.hasNext()) {
            number++;
            String part = withoutComment(physical.next()).stripTrailing();
            if (joined.length() + part.length() > LONGEST) {
                throw new RefusedException(ConfCode.FILE_TOO_LARGE
                        .finding("This line is longer than 1 MiB.", "Check that it is the right file.")
                        .at(source));
            }
            continued = isEscaped(part, part.length());
            joined.append(part, 0, continued ? part.length() - 1 : part.length());
        }
        String text = joined.toString();
        return new Line(source, text.contains("\\") ? ESCAPE.matcher(text).replaceAll("$1") : text);
    }

    private static String withoutComment(String line) {
        int hash = line.indexOf('#');
        while (hash >= 0 && isEscaped(line, hash)) {
            hash = line.indexOf('#', hash + 1);
        }
        return hash < 0 ? line : line.substring(0, hash);
    }

    /** Whether an odd number of backslashes stands before this position. */
    private static boolean isEscaped(String line, int position) {
        int first = position;
        while (first > 0 && line.charAt(first - 1) == '\\') {
            first--;
        }
        return (position - first) % 2 == 1;
    }
}
