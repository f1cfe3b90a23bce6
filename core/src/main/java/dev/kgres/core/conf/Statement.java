package dev.kgres.core.conf;

import dev.kgres.core.finding.SourceLine;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A logical line of one of Slurm's files, without comments and with its continuations joined.
 *
 * @param leftover what follows the last {@code Key=value}; empty on a well-formed line
 */
public record Statement(SourceLine source, List<Setting> settings, String leftover) {

    // Slurm lets an operator stand before "=" anywhere, and ignores it for the keys that concern us.
    private static final Pattern SETTING =
            Pattern.compile("\\s*+([\\w.]++)\\s*+[-*+/]?=\\s*+(?:\"([^\"]*+)\"(?=\\s|\\z)|(\\S++))");

    /** One {@code Key=value}. */
    public record Setting(String key, String value) {
        public boolean is(String name) {
            return key.equalsIgnoreCase(name);
        }
    }

    static Statement parse(SourceLine source, String text) {
        List<Setting> settings = new ArrayList<>();
        Matcher m = SETTING.matcher(text);
        while (m.lookingAt()) {
            settings.add(new Setting(m.group(1), m.group(2) != null ? m.group(2) : m.group(3)));
            m.region(m.end(), text.length());
        }
        return new Statement(source, settings, text.substring(m.regionStart()).strip());
    }
}
