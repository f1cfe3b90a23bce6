package dev.kgres.core.normalize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kgres.core.conf.GresConf;
import dev.kgres.core.conf.SlurmConfig;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.hardware.Topology;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake gets its finding. In the tables, ";" ends a line of gres.conf. */
class FindingsTest {
    private static final Topology TOPOLOGY = Topology.regular(2, 4, 1);
    private static final Map<String, String> MACHINES = Map.of(
            "l4s", """
            nvidia_l4|8|0-3|-1,0,0|/dev/nvidia0|GPU-0|nvidia_gpu_env
            nvidia_l4|8|4-7|0,-1,0|/dev/nvidia1|GPU-1|nvidia_gpu_env
            nvidia_l40s|8|4-7|0,0,-1|/dev/nvidia2|GPU-2|nvidia_gpu_env
            """,
            "mig", "nvidia_a100_3g.40gb|8|0-3|(null)|/dev/nvidia0,/dev/cap1,/dev/cap2|MIG-0|nvidia_gpu_env",
            "gone", "t4|8|0-3|(null)|/dev/absent0");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            l4s  | gpu:l4:2           | ''                                            | type-matches-longer     | nvidia_l40s
            mig  | gpu:a100:1         | ''                                            | type-matches-longer     | nvidia_a100_3g.40gb
            l4s  | gpu:v100:2         | ''                                            | type-matches-nothing    | nvidia_l4, nvidia_l40s
            l4s  | gpu:2              | ''                                            | gpu-left-out            | /dev/nvidia2
            l4s  | ''                 | AutoDetect=nvml                               | autodetect-without-gres | gpu:3
            l4s  | gpu:l4:1           | Name=gpu Type=l4 File=/dev/nvidia1            | detected-data-lost      | handed out
            l4s  | gpu:t4:1           | Name=gpu Type=t4 File=/dev/nvidia1            | detected-data-lost      | no part of its model
            l4s  | gpu:1              | Name=gpu File=/dev/nvidia[1]                  | detected-data-lost      | compared as text
            l4s  | gpu:1              | Name=gpu File=/dev/nvidia5                    | gpu-not-detected        | /dev/nvidia5
            l4s  | gpu:1              | Name=gpu File=/dev/nvidia1 Cores=0-3          | cores-mismatch          | attached to cores 4-7
            l4s  | gpu:1              | Name=gpu File=/dev/nvidia1 Links=2,-1,0       | links-mismatch          | has 0,-1,0
            l4s  | gpu:4              | ''                                            | count-below-gres        | 2 nvidia_l4, 1 nvidia_l40s
            mig  | gpu:1g.10gb:7      | ''                                            | count-below-gres        | MIG layout
            l4s  | gpu:1              | Name=gpu File=/dev/nvidia0 Flags=CountOnly    | count-only-built-in     | detection is not used
            gone | gpu:1              | ''                                            | file-missing            | /dev/absent0
                 | bw:3               | Name=bw File=/dev/a[0-1]                      | count-below-gres        | but has 2
                 | gpu:2              | ''                                            | gpu-without-file        | 2 gpu
                 | gpu:1              | Name=gpu File=/dev/nvidia[0-3]                | surplus-ignored         | 3 of this line's 4
                 | gpu:t4:1           | Name=gpu File=/dev/nvidia0                    | surplus-ignored         | Add Type=
                 | gpu:1              | Name=gpu Type=t4 File=/dev/nvidia0            | type-stripped           | t4
                 | gpu:1              | Name=gpu File=/dev/nvidia0 Cores=0-99         | cores-out-of-range      | 0-7
                 | gpu:1              | Name=gpu File=/dev/nvidia0 Cores=all          | cores-malformed         | read as "0"
                 | gpu:1              | Name=gpu File=/dev/nvidia0 Links=0,,-1        | links-empty-field       | Write 0
                 | gpu:1              | Name=gpu File=/dev/nvidia0 Links=0,2          | links-invalid           | one -1
                 | gpu:1              | Name=gpu File=/dev/nvidia0 Flags=nvida_gpu_env | flag-unknown           | Did you mean nvidia_gpu_env?
                 | gpu:1              | Name=gpu File=/dev/nvidia0 Flags=env_uuid     | uuid-unknown            | /dev/nvidia0
                 | gpu:1              | Name=gpu File=/dev/nvidia1 File=/dev/nvidia0  | key-repeated            | "/dev/nvidia1" is ignored
                 | gpu:1              | Name=gpu Type= File=/dev/nvidia0              | value-empty             | Type= has no value
                 | gpu:1              | Name=GPU File=/dev/nvidia0                    | name-case               | Name=gpu
                 | gpu:1              | Name=gpus File=/dev/nvidia0                   | name-unknown            | Did you mean gpu?
                 | ''                 | NodeName=n File=/dev/nvidia0                  | name-missing            | Name=
                 | ''                 | NodeName=n[4-1] Name=gpu                      | node-name-invalid       | descends
                 | ''                 | AutoDetect=nvlm                               | autodetect-unknown      | Did you mean nvml?
                 | ''                 | Name=gpu AutoDetect=nvml                      | autodetect-misplaced    | line of its own
                 | ''                 | AutoDetect=nrt                                | autodetect-unsupported  | Neuron
                 | shards:4           | ''                                            | gres-name-unknown       | Did you mean shard?
                 | gpu:2,gpu          | ''                                            | gres-entry-ignored      | bare gpu
                 | gpu:1g.10gb        | ''                                            | count-invalid           | gpu:1g.10gb:1
                 | gpu:3,shard:10     | Name=gpu File=/dev/nvidia[0-2];Name=shard File=/dev/nvidia[0-2] Count=10 | shares-rounded | loses 1
                 | gpu:1,shard:4      | Name=gpu File=/dev/nvidia0;Name=shard File=/dev/nvidia1 Count=4 | shares-file-unknown | /dev/nvidia1
                 | gpu:2              | Name=gpu MultipleFiles=/dev/a[0-1];Name=gpu MultipleFiles=/dev/a[1,0] | file-duplicate | gres.conf:1
            """)
    void slurmStartsAndKgresExplains(String machine, String gres, String gresConf, String code, String says) {
        Normalized result = normalize(machine, gres, gresConf);

        assertThat(result.ok()).isTrue();
        assertHas(result.findings(), code, says);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpu:1            | Name=gpu File=/dev/nvidia[0-999999999]                     | range-too-wide           | 0-999999999
            gpu:1            | Name=gpu File=/dev/nvidia0 Cores=[0-999999999]             | range-too-wide           | 65536 cores
            gpu:1            | Name=gpu File=/dev/nvidia[0-1024]                          | too-many-files           | 1024
            gpu:1            | Name=gpu File=/dev/a[0-999];Name=gpu File=/dev/b[0-999]    | too-many-files           | With this line
            gpu:1            | Name=gpu File=""                                           | files-invalid            | no usable file
            gpu:1            | Name=gpu MultipleFiles=/dev/nvidia0                        | files-invalid            | Use File=
            gpu:2            | Name=gpu File=/dev/nvidia[0,0]                             | file-duplicate           | /dev/nvidia0
            bw:2             | Name=bw File=/dev/a,/dev/a                                 | file-duplicate           | /dev/a
            gpu:1            | Name=gpu File=/dev/nvidia[0-1] Count=4                     | count-differs-from-files | which is 2
            bw:1             | Name=bw Count=9999999P                                     | count-invalid            | overflows
            bw:8000P,bw:8000P | ''                                                        | count-invalid            | overflows
            gpu:1,gpu:t4:1   | ''                                                         | gres-types-mixed         | gpu
            bw:2             | Name=bw Type=a;Name=bw                                     | lines-mixed              | Type=
            bw:2             | Name=bw;Name=bw                                            | lines-duplicate          | gres.conf:1
            gpu:2            | Name=gpu File=/dev/a;Name=gpu File=/dev/b Flags=opencl_env | flags-conflict           | default env flags
            gpu:1,shard:8    | Name=gpu File=/dev/a;Name=shard Count=4                    | shares-unaccounted       | add up
            ''               | NodeName=n AutoDetect=off;NodeName=n AutoDetect=nvml       | autodetect-conflict      | AutoDetect=off
            """)
    void slurmRefusesAndNoHardwareIsNeededToSaySo(String gres, String gresConf, String code, String says) {
        Normalized result = normalize(null, gres, gresConf);

        assertThat(result.ok()).isFalse();
        assertThat(result.records()).isEmpty();
        assertHas(result.findings(), code, says);
        assertHas(Normalizer.validate(config(gres, gresConf)), code, says);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            l4s | gpu:l40s:1,gpu:l4:2,shard:6 | AutoDetect=nvml
            l4s | gpu:3                       | Name=gpu File=/dev/nvidia0 Cores=[0-3] Links=-1,0,0
            mig | gpu:3g.40gb:1               | AutoDetect=nvml
                | gpu:t4:2,bw:4G              | Name=gpu Type=T4 File=/dev/nvidia[0-1] Flags=nvidia_gpu_env
            """)
    void aSoundConfigurationHasNoFindings(String machine, String gres, String gresConf) {
        assertThat(normalize(machine, gres, gresConf).findings()).isEmpty();
        assertThat(Normalizer.validate(config(gres, gresConf))).isEmpty();
    }

    @Test
    void errorsOfSyntaxAndOfValuesComeTogether() {
        Normalized result =
                normalize(null, "gpu:1", "Name=gpu Fil=x;Name=gpu File=/dev/absent0 Count=2x;Name=bw Count=-1");

        assertThat(result.findings())
                .map(finding -> finding.place() + " " + finding.code())
                .containsExactly(
                        "gres.conf:1 key-unknown",
                        "gres.conf:2 file-missing",
                        "gres.conf:2 count-invalid",
                        "gres.conf:3 count-invalid");
    }

    @Test
    void aDuplicateFileIsReportedBesideOtherErrors() {
        assertThat(normalize(null, "gpu:2", "Name=gpu File=/dev/a[0,0];Nmae=bw").findings())
                .map(Finding::code)
                .containsExactly("key-unknown", "file-duplicate");
    }

    @Test
    void aNodeWithTooManyLinesOrEntriesIsRefused() {
        assertHas(normalize(null, "", "Name=bw Type=a;".repeat(16_385)).findings(), "too-many-entries", "lines");
        assertHas(normalize(null, "bw:1,".repeat(4097), "").findings(), "too-many-entries", "entries");
    }

    private static void assertHas(List<Finding> findings, String code, String says) {
        assertThat(findings).anySatisfy(finding -> {
            assertThat(finding.code()).isEqualTo(code);
            assertThat(finding.oneLine()).contains(says);
        });
    }

    private static SlurmConfig config(String gres, String gresConf) {
        return GresConf.parse("gres.conf", gresConf.replace(';', '\n')).forNode("n", gres, "gpu,shard,bw");
    }

    private static Normalized normalize(String machine, String gres, String gresConf) {
        Detection detection = machine == null
                ? Detection.none(TOPOLOGY)
                : FakeGpus.parse("fake_gpus.conf", MACHINES.get(machine), TOPOLOGY)
                        .detection();
        return Normalizer.normalize(config(gres, gresConf), detection, CorpusCase::fileExists);
    }
}
