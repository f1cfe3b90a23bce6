package dev.kgres.cli.output;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.finding.Text;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** A command's two streams. Whatever is written as text is made printable first, since much of it is users'. */
public final class Output {
    public static final int DONE = 0;
    public static final int REFUSED = 1;

    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean colour;

    private Output(PrintWriter out, PrintWriter err, boolean colour) {
        this.out = out;
        this.err = err;
        this.colour = colour;
    }

    public static Output of(CommandSpec spec) {
        CommandLine command = spec.commandLine();
        return new Output(
                command.getOut(),
                command.getErr(),
                command.getColorScheme().ansi().enabled());
    }

    /** The exit status of a command that found these. */
    public static int status(List<Finding> findings) {
        return findings.stream().anyMatch(Finding::isError) ? REFUSED : DONE;
    }

    public void line(String text) {
        line(Style.PLAIN, text);
    }

    public void line(Style style, String text) {
        out.println(style.apply(text, colour));
    }

    public void table(Table table) {
        table.lines(colour).forEach(out::println);
    }

    /** A result that a program will read, such as YAML, exactly as it is. */
    public void document(String text) {
        out.print(text);
        out.flush();
    }

    public void json(Object value) {
        DefaultPrettyPrinter layout = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                        .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                        .withArrayEmptySeparator("")
                        .withObjectEmptySeparator(""))
                .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        try {
            out.println(new ObjectMapper().writer(layout).writeValueAsString(value));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A remark, on standard error. */
    public void note(String text) {
        err.println(Text.printable(text));
    }

    /** Findings beside a result, on standard error. Java cannot tell whether that is a terminal, so it has no colour. */
    public void report(List<Finding> findings) {
        print(findings, err, false);
    }

    /** Findings that are part of the result, on standard output. */
    public void findings(List<Finding> findings) {
        print(findings, out, colour);
    }

    private static void print(List<Finding> findings, PrintWriter to, boolean colour) {
        for (Finding finding : findings.stream()
                .sorted(Comparator.comparing(Finding::severity))
                .toList()) {
            String place = finding.place().isEmpty() ? "" : Text.printable(finding.place()) + "  ";
            to.println(Style.of(finding.severity()).apply(finding.severity().label(), colour) + "  " + place
                    + Style.BOLD.apply(finding.code(), colour));
            to.println("  " + Text.printable(finding.message()));
            if (!finding.fix().isEmpty()) {
                to.println("  " + Text.printable(finding.fix()));
            }
        }
    }
}
