package dev.kgres.core.normalize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.core.conf.AutoDetect;
import dev.kgres.core.conf.ConfLine;
import dev.kgres.core.conf.GresConf;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.finding.SourceLine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class NormalizerPropertiesTest {
    private static final List<String> GPUS = List.of(
            "nvidia_l4|8|0-3|0,-1,0|/dev/nvidia0|GPU-0|nvidia_gpu_env",
            "nvidia_l40s|8|0-3|-1,0,0|/dev/nvidia1|GPU-1|nvidia_gpu_env",
            "nvidia_l4|8|4-7|0,0,-1|/dev/nvidia2|GPU-2|nvidia_gpu_env",
            "nvidia_a100_3g.40gb|8|4-7|(null)|/dev/nvidia3,/dev/cap1,/dev/cap2|MIG-0|nvidia_gpu_env");

    @Provide
    Arbitrary<List<Map<String, String>>> lines() {
        Arbitrary<String> name =
                Arbitraries.of("Name=gpu", "Name=gpu Type=l4", "Name=shard Count=6", "Name=nic", "NodeName=n Name=gpu");
        Arbitrary<String> files = Arbitraries.of(
                "File=/dev/nvidia0",
                "File=/dev/nvidia[1-2]",
                "File=/dev/nvidia[2,4]",
                "MultipleFiles=/dev/nvidia3,/dev/cap1,/dev/cap2",
                "");
        Arbitrary<String> rest =
                Arbitraries.of("", "", "Cores=0-3", "Links=-1,0,0", "Flags=opencl_env", "Flags=env_uuid");
        return Combinators.combine(name, files, rest)
                .as((a, b, c) -> settings(a + " " + b + " " + c))
                .list()
                .ofMaxSize(3);
    }

    @Provide
    Arbitrary<String> gres() {
        return Arbitraries.of("gpu:4", "gpu:2,shard:6", "gpu:l4:3,nic:2", "gpu:l40s:1,gpu:l4:2,mps:100", "")
                .injectNull(0.3);
    }

    @Provide
    Arbitrary<List<String>> detectionOrder() {
        return Arbitraries.shuffle(GPUS);
    }

    @Provide
    Arbitrary<String> noise() {
        return Arbitraries.of(
                        "\nName=gpu ",
                        "\nName=shard ",
                        "\nNodeName=",
                        "Name=",
                        " File=",
                        " MultipleFiles=",
                        " Count=",
                        " Cores=",
                        " Links=",
                        " Flags=",
                        " Type=",
                        "gpu",
                        "shard",
                        ":",
                        "/dev/nvidia",
                        "[",
                        "]",
                        "0",
                        "1",
                        "-",
                        ",",
                        "99999999999",
                        "P",
                        "\"",
                        "\\",
                        "#",
                        " ",
                        "\r",
                        "(",
                        "\u0130",
                        "\0",
                        "%")
                .list()
                .ofMaxSize(14)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1", tries = 500)
    void noTwoDevicesOfOneNameHaveTheSameFilesWithoutAnError(
            @ForAll("lines") List<Map<String, String>> lines, @ForAll("gres") String gres) {
        Normalized result = normalize(asText(lines), gres, GPUS);
        List<List<Object>> devices = result.records().stream()
                .flatMap(record -> (record.isOneDevice() ? List.of(record) : record.perFile(1)).stream())
                .map(device -> List.of(device.name(), Set.copyOf(device.files())))
                .toList();

        assertThat(Set.copyOf(devices).size() == devices.size()
                        || result.findings().stream().anyMatch(Finding::isError))
                .isTrue();
    }

    @Property(seed = "2", tries = 300)
    void textAndYamlLinesGiveOneResult(@ForAll("lines") List<Map<String, String>> lines, @ForAll("gres") String gres) {
        List<ConfLine> entries = new ArrayList<>();
        for (Map<String, String> line : lines) {
            entries.add(new ConfLine(
                    new SourceLine("gres.conf", entries.size() + 1),
                    line.get("NodeName"),
                    null,
                    line.get("Name"),
                    line.get("Type"),
                    line.get("File"),
                    line.get("MultipleFiles"),
                    line.get("Count"),
                    line.get("Cores"),
                    line.get("Links"),
                    line.get("Flags")));
        }

        assertThat(normalize(GresConf.of(entries, AutoDetect.NVML), gres, GPUS))
                .isEqualTo(normalize(asText(lines), gres, GPUS));
    }

    @Property(seed = "3", tries = 300)
    void theOrderOfDetectionNeverChangesTheRecords(
            @ForAll("lines") List<Map<String, String>> lines,
            @ForAll("gres") String gres,
            @ForAll("detectionOrder") List<String> shuffled) {
        assertThat(normalize(asText(lines), gres, shuffled).records())
                .isEqualTo(normalize(asText(lines), gres, GPUS).records());
    }

    @Property(seed = "4", tries = 3000)
    void anyTextGetsAnAnswerAndARefusalHasAnError(@ForAll("noise") String gresConf, @ForAll("noise") String gres) {
        for (String given : new String[] {null, "gpu:" + gres}) {
            Normalized result = normalize(GresConf.parse("gres.conf", "Name=gpu " + gresConf), given, GPUS);

            assertThat(result.ok() || result.findings().stream().anyMatch(Finding::isError))
                    .isTrue();
        }
    }

    private static Map<String, String> settings(String line) {
        Map<String, String> settings = new HashMap<>();
        for (String setting : line.strip().split(" +", -1)) {
            settings.put(setting.split("=", 2)[0], setting.split("=", 2)[1]);
        }
        return settings;
    }

    private static GresConf asText(List<Map<String, String>> lines) {
        List<String> keys =
                List.of("NodeName", "Name", "Flags", "Links", "Cores", "Count", "MultipleFiles", "File", "Type");
        return GresConf.parse(
                "gres.conf",
                lines.stream()
                        .map(line -> keys.stream()
                                .filter(line::containsKey)
                                .map(key -> key + "=" + line.get(key))
                                .collect(Collectors.joining(" ")))
                        .collect(Collectors.joining("\n", "", "\nAutoDetect=nvml")));
    }

    private static Normalized normalize(GresConf conf, String gres, List<String> gpus) {
        Detection detection =
                FakeGpus.parse("fake_gpus.conf", String.join("\n", gpus), null).detection();
        return Normalizer.normalize(conf.forNode("n", gres, null), detection, file -> true);
    }
}
