package dev.kgres.core.conf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.core.finding.Finding;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GresConfTest {
    private static final String CLEAN = "Name=gpu Type=t4 File=/dev/nvidia[0-1] Cores=0-3\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFFName=gpu Type=t4 File=/dev/nvidia[0-1] Cores=0-3\r\n\r\n",
                "Name=gpu Type=t4 File=/dev/nvidia[0-1] Cores=0-3 # caf\u00e9 \u2028 \u4e2d",
                " \tNAME = gpu\ttype=\"t4\" Files= /dev/nvidia[0-1] cpus =0-3",
                "Name=gpu Ty\\\r\npe=t4 \\ # why\n  File=/dev/nvidia[0-1] Cores=0\\-3\\",
            })
    void aFileAsPeopleSaveItReadsAsACleanOne(String text) throws IOException {
        GresConf conf = GresConf.read(write("gres.conf", text));

        assertThat(conf.lines()).isEqualTo(parse(CLEAN).lines());
        assertThat(conf.findings()).isEmpty();
    }

    @Test
    void aCommentInAnotherEncodingChangesNothing() throws IOException {
        Path file = Files.writeString(folder.resolve("gres.conf"), CLEAN + "# caf\u00e9\n", ISO_8859_1);

        assertThat(GresConf.read(file).lines()).isEqualTo(parse(CLEAN).lines());
    }

    @Test
    void utf16IsRefusedByName() throws IOException {
        Path file = Files.writeString(folder.resolve("gres.conf"), CLEAN, UTF_16);

        assertThat(GresConf.read(file).findings())
                .singleElement()
                .extracting(Finding::message)
                .asString()
                .contains("UTF-16");
    }

    @Test
    void anEscapedHashStartsNoComment() {
        assertThat(parse("Name=gpu Type=a\\#b\\\\# comment").lines().get(0).type())
                .isEqualTo("a#b\\");
    }

    @Test
    void everyErrorIsReportedAtItsLine() {
        GresConf conf = parse("""
                Name=gpu \\
                    Fiel=/dev/nvidia0
                Type=t4 Name=gpu
                NodeName=other Name=gpu Cores=
                Include more.conf
                NodeName=n[0-999999999] Name=gpu
                """);

        assertThat(places(conf.findings()))
                .containsExactly(
                        "gres.conf:1 key-unknown",
                        "gres.conf:3 key-misplaced",
                        "gres.conf:4 syntax-error",
                        "gres.conf:5 include-invalid",
                        "gres.conf:6 range-too-wide");
        assertThat(conf.findings().get(0).fix()).isEqualTo("Did you mean File?");
    }

    @Test
    void aFileOfNothingButErrorsListsTheFirstThousand() {
        List<Finding> findings = parse("x\n".repeat(5000)).findings();

        assertThat(findings).hasSize(1001).last().extracting(Finding::code).isEqualTo("too-many-findings");
    }

    @Test
    void includesAreRelativeToTheIncludingFile() throws IOException {
        Files.createDirectory(folder.resolve("d"));
        write("d/a.conf", "Name=a\ninclude b.conf");
        write("d/b.conf", "\uFEFFName=b");
        GresConf conf = GresConf.read(write("gres.conf", "Include d/a.conf\nName=c\nInclude d/b.conf"));

        assertThat(conf.lines())
                .map(line -> line.source() + " " + line.name())
                .containsExactly("d/a.conf:1 a", "b.conf:1 b", "gres.conf:2 c", "d/b.conf:1 b");
        assertThat(GresConf.parse("spec", "Include d/b.conf", folder).lines()).hasSize(1);
    }

    @Test
    void anIncludeCycleAndAMissingIncludeAreRefusedAtTheirLines() throws IOException {
        write("a.conf", "\nInclude ./gres.conf");
        GresConf conf = GresConf.read(write("gres.conf", "Include a.conf\nInclude gone.conf"));

        assertThat(places(conf.findings())).containsExactly("a.conf:2 include-cycle", "gres.conf:2 file-unreadable");
    }

    @Test
    void aCycleThroughALinkIsRefused() throws IOException {
        Files.createSymbolicLink(folder.resolve("again"), folder);
        GresConf conf = GresConf.read(write("gres.conf", "Include again/gres.conf\nInclude again/gres.conf"));

        assertThat(conf.findings())
                .isNotEmpty()
                .allMatch(finding -> finding.code().equals("include-cycle"));
    }

    @Test
    void includesThatDoubleAtEachLevelAreCutOff() throws IOException {
        for (int level = 0; level < 15; level++) {
            write(level + ".conf", ("Include " + (level + 1) + ".conf\n").repeat(2));
        }
        write("15.conf", "");

        assertThat(GresConf.read(folder.resolve("0.conf")).findings())
                .map(Finding::code)
                .containsExactly("include-invalid");
    }

    @Test
    void anOversizedFileOrLineIsRefused() throws IOException {
        Path file = folder.resolve("gres.conf");
        try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
            sparse.setLength(100 << 20);
        }

        assertThat(GresConf.read(file).findings()).map(Finding::code).containsExactly("file-too-large");
        assertThat(parse("Name=a\n".repeat(200_001)).findings())
                .map(Finding::code)
                .containsExactly("file-too-large");
        assertThat(places(parse("\n" + "Name=a \\\n".repeat(200_000)).findings()))
                .containsExactly("gres.conf:2 file-too-large");
    }

    @Test
    void aNodeGetsItsOwnLinesAndTheGeneralOnesInTheFilesOrder() {
        GresConf conf = parse(IntStream.range(0, 10_000)
                .mapToObj(n -> "NodeName=n" + n + " Name=own" + n + "\n")
                .collect(Collectors.joining("", "NodeName=n[7-8] Name=listed\n", "Name=general")));

        assertThat(conf.forNode("n7.example.org", null, null).lines())
                .map(ConfLine::name)
                .containsExactly("listed", "own7", "general");
    }

    @Test
    void aListWhosePrefixIsTheNodesNameAppliesAsInSlurmWithAFinding() {
        SlurmConfig config = parse("NodeName=n1[0-3] Name=a\nNodeName=n1[1-3],n1[00-03] Name=b")
                .forNode("n1", null, null);

        assertThat(config.lines()).map(ConfLine::name).containsExactly("a");
        assertThat(places(config.findings())).containsExactly("gres.conf:1 node-name-mistaken");
    }

    @Test
    void aNodesOwnAutoDetectBeatsTheLastGlobalOne() {
        GresConf conf = parse("""
                NodeName=a AutoDetect=off
                NodeName=b AutoDetect=nvlm
                AutoDetect=rsmi
                AutoDetect=NVML
                """);

        assertThat(conf.forNode("a", null, null).autoDetect()).isEqualTo(AutoDetect.OFF);
        assertThat(conf.forNode("b", null, null).autoDetect()).isEqualTo(AutoDetect.NVML);
        assertThat(parse(CLEAN).forNode("a", null, null).autoDetect()).isEqualTo(AutoDetect.OFF);
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static GresConf parse(String text) {
        return GresConf.parse("gres.conf", text);
    }

    private static List<String> places(List<Finding> findings) {
        return findings.stream()
                .map(finding -> finding.place() + " " + finding.code())
                .toList();
    }
}
