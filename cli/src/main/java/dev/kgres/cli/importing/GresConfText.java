package dev.kgres.cli.importing;

import dev.kgres.core.conf.AutoDetect;
import dev.kgres.core.conf.ConfLine;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Writes lines back as a gres.conf that reads the same. */
final class GresConfText {
    private GresConfText() {}

    /**
     * One node's lines, for a group of these nodes. Slurm puts {@code NodeName=} lines last, so they keep that key
     * where it changes the order.
     */
    static String forGroup(AutoDetect autoDetect, List<ConfLine> nodeLines, String nodeNames) {
        List<ConfLine> lines =
                nodeLines.stream().filter(line -> line.name() != null).toList();
        boolean reordered =
                lines.stream().dropWhile(line -> line.nodeName() == null).anyMatch(line -> line.nodeName() == null);
        StringBuilder text = new StringBuilder(header(autoDetect));
        lines.forEach(line -> text.append(write(line, reordered && line.nodeName() != null ? nodeNames : null, null)));
        return text.toString();
    }

    /** Every node's lines, as they are. */
    static String whole(AutoDetect autoDetect, List<ConfLine> lines) {
        StringBuilder text = new StringBuilder(header(autoDetect));
        lines.forEach(line -> text.append(write(line, line.nodeName(), line.autoDetect())));
        return text.toString();
    }

    private static String header(AutoDetect autoDetect) {
        return "AutoDetect=" + autoDetect.word() + "\n";
    }

    private static String write(ConfLine line, @Nullable String nodeName, @Nullable String autoDetect) {
        StringJoiner text = new StringJoiner(" ", "", "\n");
        add(text, "NodeName", nodeName);
        add(text, "Name", line.name());
        add(text, "AutoDetect", autoDetect);
        add(text, "Type", line.type());
        add(text, "File", line.file());
        add(text, "MultipleFiles", line.multipleFiles());
        add(text, "Count", line.count());
        add(text, "Cores", line.cores());
        add(text, "Links", line.links());
        add(text, "Flags", line.flags());
        return text.toString();
    }

    private static void add(StringJoiner text, String key, @Nullable String value) {
        if (value != null) {
            String escaped = value.replace("\\", "\\\\").replace("#", "\\#");
            boolean needsQuotes = value.isEmpty() || value.chars().anyMatch(Character::isWhitespace);
            text.add(key + "=" + (needsQuotes ? '"' + escaped + '"' : escaped));
        }
    }
}
