package dev.kgres.cli.importing;

import static dev.kgres.cli.Run.kgres;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.kgres.api.GresConfig;
import dev.kgres.api.config.GresConfigFile;
import dev.kgres.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmImportTest {
    @TempDir
    Path site;

    @BeforeEach
    void writeSite() throws IOException {
        write("slurm.conf", """
                ClusterName=Lab
                GresTypes=gpu,shard,bw
                TaskPlugin=task/affinity,task/cgroup
                Prolog=/etc/slurm/prolog
                Include %c-nodes.conf
                PartitionName=all Nodes=ALL
                """);
        write("lab-nodes.conf", """
                \uFEFFNodeName=login
                nodename=default Gres=gpu:v100:8 CPUs=80\r
                NodeName=DEFAULT RealMemory=512000
                NodeName=gpu[01-04]
                NodeName=a[1-2] NodeHostname=Rack1-N[7-8].example.org \\
                    gres=gpu:2,shard:8,bw:x\\#y:4G
                NodeName=gpu05""");
        write(
                "gres.conf",
                "AutoDetect=nvml\nInclude more.conf\nNodeName=gpu03 AutoDetect=off Name=gpu Type=v100 File=/dev/nvidia[0-7]");
        write("more.conf", """
                NodeName=a1 Name=gpu File=/dev/nvidia0 Flags="opencl_env nvidia_gpu_env"
                NodeName=a2 Name=gpu File=/dev/nvidia0 Flags="opencl_env nvidia_gpu_env"
                NodeName=a[1-2] Name=bw Type=x\\#y Count=4G
                """);
        write("cgroup.conf", "ConstrainDevices=Yes\nConstrainCores=yes");
    }

    @Test
    void likeNodesShareAConfigUnderTheirHostsNames() throws IOException {
        assertThat(imported())
                .extracting(
                        config -> config.getMetadata().getName(),
                        config -> config.getSpec().nodeNames(),
                        config -> config.getSpec().settings().gres(),
                        config -> config.getSpec().settings().constrainDevices())
                .containsExactly(
                        tuple("slurm-gpu01", "gpu[01-02,04-05]", "gpu:v100:8", true),
                        tuple("slurm-gpu03", "gpu03", "gpu:v100:8", true),
                        tuple("slurm-rack1-n7", "rack1-n[7-8]", "gpu:2,shard:8,bw:x#y:4G", true));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpu02 | gpu02                | gpu:v100:8
            gpu03 | gpu03                | gpu:v100:8
            a2    | rack1-n8.example.org | gpu:2,shard:8,bw:x#y:4G
            """)
    void planningTheOutputGivesTheRecordsOfPlanningTheFiles(String slurmName, String host, String gres)
            throws IOException {
        imported();

        assertThat(records("-f", path("out.yaml"), "--node", host))
                .isNotEmpty()
                .isEqualTo(records(
                        "--gres-conf",
                        path("gres.conf"),
                        "--gres",
                        gres,
                        "--gres-types",
                        "gpu,shard,bw",
                        "--node",
                        slurmName));
    }

    @Test
    void aNodesOwnLinesStayBehindTheGeneralOnes() throws IOException {
        write("slurm.conf", "GresTypes=gpu\nNodeName=n[1-2] NodeHostname=h[1-2] Gres=gpu:2");
        write("gres.conf", "NodeName=n[1-2] Name=gpu File=/dev/nvidia0\nName=gpu File=/dev/nvidia1");
        imported();

        assertThat(records("-f", path("out.yaml"), "--node", "h2").findValues("files"))
                .map(files -> files.get(0).asText())
                .containsExactly("/dev/nvidia1", "/dev/nvidia0");
    }

    @Test
    void whatIsNotCarriedOverIsNamed() {
        Run run = kgres("import", site.toString());

        assertThat(run.err())
                .contains(
                        "slurm.conf:4  slurm-setting-dropped",
                        "Prolog=",
                        "PartitionName=",
                        "RealMemory",
                        "ConstrainCores",
                        "\"login\"");
    }

    @Test
    void hostsAndLinesThatDoNotFitAClusterAreNamed() throws IOException {
        write("slurm.conf", "GresTypes=gpu\nNodeName=v[1-2] NodeHostname=my_host Gres=gpu:1");
        write("gres.conf", "NodeName=retired Name=gpu File=/dev/nvidia0");
        Files.delete(site.resolve("cgroup.conf"));

        assertThat(kgres("import", path("slurm.conf")).err())
                .contains("host-shared", "host-name-invalid", "gres.conf:1  line-not-imported", "slurm-file-absent");
    }

    @Test
    void nvidiasConfigIsImportedByItsOptionOrItsName() throws IOException {
        Path config = write("config.yaml", "version: v1\nflags: {migStrategy: mixed}");

        assertThat(kgres("import", config).out())
                .contains("kind: GresConfig")
                .isEqualTo(kgres("import", "--nvidia-config", config).out());
    }

    @Test
    void unconstrainedDevicesAndDefaultClocksAreCarriedOverWithAWarning() throws IOException {
        write("slurm.conf", "GresTypes=gpu\nGpuFreqDef=high,memory=low\nNodeName=n Gres=gpu:1");
        write("cgroup.conf", "");

        assertThat(imported()).singleElement().satisfies(config -> {
            assertThat(config.getSpec().settings().constrainDevices()).isFalse();
            assertThat(config.getSpec().settings().gpuFreq().defaultFreq()).isEqualTo("high,memory=low");
        });
        assertThat(kgres("import", site.toString()).err()).contains("devices-unconstrained", "clocks-need-chart");
    }

    @Test
    void gresConfAloneBecomesOneConfigWithItsIncludesInPlace() throws IOException {
        write("out.yaml", kgres("import", path("gres.conf")).out());

        assertThat(GresConfigFile.read(site.resolve("out.yaml"))
                        .get(0)
                        .getSpec()
                        .gresConf())
                .doesNotContain("Include");
        for (String node : List.of("a1", "gpu03", "other")) {
            assertThat(records("-f", path("out.yaml"), "--node", node))
                    .isNotEmpty()
                    .isEqualTo(records("--gres-conf", path("gres.conf"), "--node", node));
        }
    }

    @Test
    void nodesWithErrorsAreLeftOutAndTheRestIsPrinted() throws IOException {
        write("more.conf", "NodeName=a2 Name=gpu File=/dev/nvidia0 Count=3");
        Run run = kgres("import", "--slurm-conf", path("slurm.conf"));

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("more.conf:1  count-differs-from-files", "no GresConfig for \"rack1-n8\"");
        assertThat(run.out()).contains("rack1-n7").doesNotContain("rack1-n8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NodeName=n[0-999999999] Gres=gpu:1                  | range-too-wide
            NodeName=n[0-9999]x[0-9999] Gres=gpu:1              | slurm-nodes-invalid
            NodeName=n[1-3] NodeHostname=h[1-2] Gres=gpu:1      | slurm-nodes-invalid
            NodeName=n1,n1 Gres=gpu:1                           | slurm-nodes-invalid
            NodeName=n1 Gres=                                   | syntax-error
            Include slurm.conf                                  | include-cycle
            NodeName=n1                                         | nothing-to-import
            """)
    void aBadSlurmConfIsRefused(String line, String code) throws IOException {
        write("slurm.conf", "GresTypes=gpu\n" + line);
        Run run = kgres("import", site.toString());

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains(code);
    }

    @Test
    void filesMayBeNamedOneByOneInAnyOrder() {
        assertThat(kgres("import", path("gres.conf"), path("cgroup.conf"), path("slurm.conf")))
                .isEqualTo(kgres("import", site));
    }

    @Test
    void noSourceOrTwoIsWrongUsage() {
        assertThat(kgres("import").status()).isEqualTo(2);
        assertThat(kgres("import", site.toString(), "--nvidia-config", "x").status())
                .isEqualTo(2);
    }

    private List<GresConfig> imported() throws IOException {
        Run run = kgres("import", site.toString());
        assertThat(run.status()).as(run.err()).isZero();
        return GresConfigFile.read(write("out.yaml", run.out()));
    }

    private static JsonNode records(String... input) throws IOException {
        Object[] args = Stream.concat(Stream.of("plan", "--hardware", "nvlink8", "-o", "json"), Stream.of(input))
                .toArray();
        return kgres(args).json().get("records");
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(site.resolve(name), text);
    }

    private String path(String name) {
        return site.resolve(name).toString();
    }
}
