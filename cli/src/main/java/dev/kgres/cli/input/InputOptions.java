package dev.kgres.cli.input;

import dev.kgres.api.GresConfig;
import dev.kgres.api.GresConfigSpec;
import dev.kgres.api.config.GresConfigFile;
import dev.kgres.api.config.NodeSpecs;
import dev.kgres.api.config.ParsedConfig;
import dev.kgres.api.hardware.HardwareFile;
import dev.kgres.core.conf.AutoDetect;
import dev.kgres.core.conf.GresConf;
import dev.kgres.core.conf.Hostlist;
import dev.kgres.core.config.NodeConfig;
import dev.kgres.core.finding.Finding;
import dev.kgres.core.finding.Severity;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.hardware.Topology;
import dev.kgres.core.normalize.Detection;
import dev.kgres.core.normalize.FakeGpus;
import dev.kgres.plugin.detect.HostMachine;
import dev.kgres.plugin.detect.Machine;
import dev.kgres.plugin.detect.Scan;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The INPUT of {@code plan}, {@code env} and {@code try}. */
public final class InputOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "GRESCONFIG",
            description = "A YAML file of GresConfigs.")
    private @Nullable Path configFile;

    @Option(names = "--gres-conf", paramLabel = "FILE", description = "Slurm's gres.conf, in place of -f.")
    private @Nullable Path gresConf;

    @Option(
            names = "--gres",
            paramLabel = "TEXT",
            description = "The node's Gres= for --gres-conf. Default: what the lines, or else detection, say.")
    private @Nullable String gres;

    @Option(
            names = "--gres-types",
            paramLabel = "LIST",
            description = "GresTypes= for --gres-conf. Default: the names in use.")
    private @Nullable String gresTypes;

    @Option(
            names = "--node",
            paramLabel = "NAME",
            description = "The node's name. Default: this host's, or else the first of nodeNames.")
    private @Nullable String node;

    @Option(
            names = "--hardware",
            paramLabel = "FILE|PROFILE",
            description = "Stands in for this machine: the YAML of kgres detect, or one of the profiles nvlink8,"
                    + " nvswitch8, mixed-pcie, mig, amd and intel.")
    private @Nullable String hardware;

    @Option(
            names = "--fake-gpus",
            paramLabel = "FILE",
            description = "Slurm's fake_gpus.conf stands in for this machine, and turns detection on.")
    private @Nullable Path fakeGpus;

    @Option(names = "--no-detect", description = "Turn detection off, and probe nothing.")
    private boolean noDetect;

    @Option(
            names = "--topology",
            paramLabel = "SxCxT",
            converter = TopologyConverter.class,
            description = "Sockets, cores a socket and threads a core, such as 2x16x2.")
    private @Nullable Topology topology;

    @Option(
            names = "--dev-root",
            paramLabel = "DIR",
            description = "Look for /dev/x at DIR/dev/x. Without it, files are checked only on this machine.")
    private @Nullable File devRoot;

    public void requireConfig() {
        require(configFile != null || gresConf != null, "Give a GresConfig with -f, or Slurm's file with --gres-conf.");
    }

    /** The configs of {@code -f}, for a command that takes the nodes and their hardware from a cluster. */
    public List<GresConfig> readForCluster() {
        boolean others = noDetect
                || Stream.of(gresConf, gres, gresTypes, hardware, fakeGpus, topology, devRoot)
                        .anyMatch(Objects::nonNull);
        require(configFile != null && !others, "--cluster takes -f and --node only: the nodes report their hardware.");
        return GresConfigFile.read(Objects.requireNonNull(configFile));
    }

    /** Whether a device file is seen to exist, which it never is on a simulated machine without {@code --dev-root}. */
    public boolean isSeen(String file) {
        boolean simulated = hardware != null || fakeGpus != null || noDetect;
        return (devRoot != null || !simulated) && new File(devRoot, file).exists();
    }

    public @Nullable String node() {
        return node;
    }

    /**
     * Reads the files and probes the machine. With no configuration it is the empty GresConfig's.
     *
     * @param defaultProfile what stands in for the machine when no option says; null for the real one
     */
    public Input read(@Nullable String defaultProfile) {
        checkCombination();
        if (gresConf != null) {
            String name = node != null ? node : hostName();
            NodeConfig config = NodeConfig.of(GresConf.read(gresConf).forNode(name, gres, gresTypes));
            return onMachine(name, config, null, defaultProfile);
        }
        List<GresConfig> configs = configFile == null
                ? List.of(GresConfig.of("default", GresConfigSpec.EMPTY))
                : GresConfigFile.read(configFile);
        String name = node != null ? node : someNodeOf(configs);
        GresConfig source = NodeSpecs.choose(configs, name);
        return onMachine(name, new ParsedConfig(source).toCore(name), source, defaultProfile);
    }

    private void checkCombination() {
        require(configFile == null || gresConf == null, "Give -f or --gres-conf, not both.");
        require(
                gresConf != null || (gres == null && gresTypes == null),
                "--gres and --gres-types go with --gres-conf. A GresConfig has the fields gres and gresTypes.");
        require(
                (hardware != null ? 1 : 0) + (fakeGpus != null ? 1 : 0) + (noDetect ? 1 : 0) <= 1,
                "Give only one of --hardware, --fake-gpus and --no-detect.");
        require(devRoot == null || devRoot.isDirectory(), "--dev-root must be a folder.");
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), message);
        }
    }

    private Input onMachine(
            String name, NodeConfig config, @Nullable GresConfig source, @Nullable String defaultProfile) {
        Predicate<String> exists = devRoot != null ? this::isSeen : file -> true;
        if (fakeGpus != null) {
            FakeGpus fake = FakeGpus.read(fakeGpus, topology);
            return new Input(
                    name, config, source, fake.hardware(), fake.detection(), exists, fakeGpus.toString(), List.of());
        }
        if (noDetect) {
            Hardware none = Hardware.of(topology != null ? topology : Topology.regular(0, 0, 0), List.of());
            return new Input(name, config, source, none, Detection.none(topology), exists, "no detection", List.of());
        }
        String standIn = hardware != null ? hardware : defaultProfile;
        if (standIn != null) {
            Hardware loaded = withTopology(HardwareFile.load(standIn));
            String words = HardwareFile.profiles().contains(standIn) ? "profile " + standIn : standIn;
            return new Input(name, config, source, loaded, Detection.of(loaded), exists, words, List.of());
        }
        Scan scan = probe();
        Hardware found = withTopology(scan.hardware());
        boolean needed = config.slurm().autoDetect() != AutoDetect.OFF;
        List<Finding> findings = scan.findings().stream()
                .map(finding -> needed ? finding : atMostWarning(finding))
                .toList();
        return new Input(name, config, source, found, Detection.of(found), this::isSeen, null, findings);
    }

    private static Scan probe() {
        try (Machine machine = new HostMachine(null, Path.of("/"), Path.of("/sys"), Path.of("/proc"))) {
            return machine.scan();
        }
    }

    private static Finding atMostWarning(Finding finding) {
        Severity severity = finding.isError() ? Severity.WARNING : finding.severity();
        return new Finding(
                severity, finding.code(), finding.line(), finding.device(), finding.message(), finding.fix());
    }

    private Hardware withTopology(Hardware found) {
        return topology == null
                ? found
                : new Hardware(
                        topology,
                        found.gpus(),
                        found.nics(),
                        found.machine(),
                        found.driverVersion(),
                        found.cudaVersion());
    }

    /** A config is usually planned on a host that it is not for, and then its own first node is meant. */
    private static String someNodeOf(List<GresConfig> configs) {
        String host = hostName();
        String nodeNames = configs.get(0).getSpec().nodeNames();
        if (nodeNames == null || configs.stream().anyMatch(config -> new ParsedConfig(config).names(host))) {
            return host;
        }
        Hostlist names = Hostlist.parse(nodeNames);
        return names.size() > 0 && names.size() <= Hostlist.WIDEST_RANGE
                ? names.expand().get(0)
                : host;
    }

    /** From the kernel, because the JDK would ask DNS as well. */
    private static String hostName() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException notLinux) {
            return "localhost";
        }
    }
}
