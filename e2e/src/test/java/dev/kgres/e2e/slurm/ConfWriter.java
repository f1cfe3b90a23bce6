package dev.kgres.e2e.slurm;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Spells gres.conf's lines in all the ways that Slurm's syntax allows, and rarely in one that it does not. */
final class ConfWriter {
    private static final Map<String, String> SYNONYMS = Map.of("File", "Files", "Cores", "CPUs", "Links", "Link");

    private final Dice dice;

    /** How often, in percent, each liberty is taken. */
    private final int liberty;

    private final String newline;

    ConfWriter(Dice dice) {
        this.dice = dice;
        this.liberty = dice.oneOf(List.of(0, 5, 20));
        this.newline = dice.percent(10) ? "\r\n" : "\n";
    }

    /** gres.conf and the files that it includes, by name. */
    Map<String, String> write(List<Map<String, String>> lines) {
        List<String> texts = new ArrayList<>(lines.stream().map(this::line).toList());
        if (dice.percent(4)) {
            texts.add(
                    dice.between(0, texts.size()),
                    dice.oneOf(
                            "Type=t4 Name=gpu",
                            "Name=gpu Memory=80G",
                            "Name=gpu Cores=",
                            "Name=gpu NodeName=node1",
                            "AutoDetect=off Name=gpu",
                            "NodeName=node2 Name=gpu Fiel=/dev/nvidia0",
                            "NodeName=node2 Name=gpu Type=a b",
                            "gpu",
                            " Include more.conf",
                            "NodeName=node2 Type= Name=gpu",
                            "Name=other Type=\"a b\"c",
                            "Name=other Type=\"a\"b",
                            "Name=other Name=gpu",
                            "Name=other AutoDetect=nvml"));
        }
        Map<String, String> files = new TreeMap<>();
        for (int depth = 0; texts.size() > 1 && dice.percent(liberty); depth++) {
            int from = dice.between(0, texts.size() - 1);
            List<String> moved = texts.subList(from, dice.between(from + 1, texts.size()));
            String name = "part" + depth + ".conf";
            files.put(name, String.join(newline, moved) + newline);
            moved.clear();
            texts.add(from, dice.oneOf("Include ", "include\t", "INCLUDE  ") + name + dice.oneOf(" ", " # more"));
        }
        files.put("gres.conf", String.join(newline, texts) + (dice.percent(liberty) ? "" : newline));
        return files;
    }

    private String line(Map<String, String> line) {
        List<String> keys = dice.sometimesShuffled(liberty, List.copyOf(line.keySet()));
        String first = line.containsKey("NodeName") ? "NodeName" : "Name";
        keys.sort(Comparator.comparing(key -> !key.equals(first)));
        StringBuilder text = new StringBuilder(sometimes(dice.oneOf(" ", "\t", newline, "# caf\u00e9 \\" + newline)));
        for (String key : keys) {
            if (!key.equals(keys.get(0))) {
                text.append(
                        dice.percent(liberty)
                                ? dice.oneOf("\t", "   ", " \\" + newline + "  ", " \\ # why" + newline)
                                : " ");
                text.append(sometimes(
                        key.equals("Name")
                                ? ""
                                : dice.oneOf(key + "=earlier ", SYNONYMS.getOrDefault(key, key) + "=0 ")));
            }
            text.append(key(key)).append(dice.percent(liberty) ? dice.oneOf(" =", "= ", " = ", "+=") : "=");
            text.append(value(line.get(key)));
        }
        return text + sometimes(dice.oneOf(" ", "# note", " # Name=gpu"));
    }

    private String key(String key) {
        String word = dice.percent(liberty) ? SYNONYMS.getOrDefault(key, key) : key;
        return dice.percent(liberty) ? dice.oneOf(word.toLowerCase(Locale.ROOT), word.toUpperCase(Locale.ROOT)) : word;
    }

    private String value(String value) {
        if (value.isEmpty() || value.contains(" ") || dice.percent(liberty)) {
            return '"' + value + '"';
        }
        int cut = dice.between(0, value.length() - 1);
        return value.substring(0, cut) + sometimes(dice.oneOf("\\" + newline, "\\")) + value.substring(cut);
    }

    private String sometimes(String text) {
        return dice.percent(liberty) ? text : "";
    }
}
