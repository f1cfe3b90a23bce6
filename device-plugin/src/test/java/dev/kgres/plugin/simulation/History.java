package dev.kgres.plugin.simulation;

import dev.kgres.api.GresNodeSpec;
import dev.kgres.api.GresNodeSpec.Resume;
import dev.kgres.plugin.Machines;
import dev.kgres.plugin.Specs;
import dev.kgres.plugin.detect.Scan;
import dev.kgres.plugin.holder.KubeletView;
import dev.kgres.plugin.probe.Signal;
import dev.kgres.plugin.seat.Evidence.Processes;
import dev.kgres.plugin.seat.Seat;
import dev.kgres.plugin.simulation.ModelKubelet.Pod;
import dev.kgres.plugin.state.NodeState;
import dev.kgres.plugin.state.Standing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One random life of a node with two GPUs. It ends with calm, in which the node must reach what its config says. */
final class History {
    private static final int STEPS = 50;
    private static final List<String> GPUS = List.of("GPU-0", "GPU-1");
    private static final Scan SCAN = new Scan(Machines.withGpus(2), List.of(), true);
    private static final List<GresNodeSpec> SPECS = Stream.of(
                    "",
                    "gres: 'gpu:2,shard:6'",
                    "gres: 'gpu:2,shard:2'",
                    "gres: 'gpu:2,shard:6', sharedDevices: [GPU-1]",
                    "gres: 'gpu:2,shard:4', resourceNames: {shard: nvidia.com/gpu}",
                    "resourceNames: {gpu: example.org/a100}",
                    "exclude: [GPU-0]")
            .map(Specs::of)
            .toList();

    private final SplittableRandom random;
    private final Sabotage sabotage;
    private final ModelKubelet kubelet = new ModelKubelet();
    private final ModelPlugin plugin;
    private final List<Supplier<String>> log = new ArrayList<>();
    private final Map<String, Resume> resumes = new TreeMap<>();
    private final Set<String> faulted = new HashSet<>();
    private final Set<String> everFaulted = new HashSet<>();
    private int spec;
    private boolean retiring;
    private int pods;

    History(long seed, Sabotage sabotage) {
        this.random = new SplittableRandom(seed);
        this.sabotage = sabotage;
        this.plugin = new ModelPlugin(sabotage);
    }

    /** Throws {@link Promises.Broken}, with the steps that led there. */
    void run() {
        try {
            spec = random.nextInt(SPECS.size());
            start();
            sendSpec();
            calm(2);
            for (int step = 0; step < STEPS; step++) {
                step();
                check();
            }
            finish();
        } catch (Promises.Broken broken) {
            throw new Promises.Broken(broken.getMessage() + ", after: "
                    + log.stream().map(Supplier::get).toList());
        }
    }

    private void step() {
        switch (random.nextInt(24)) {
            case 0, 1, 2, 3, 4 -> admit();
            case 5, 6 -> end(random.nextInt(3) == 0);
            case 7, 8, 9 -> changeConfig();
            case 10, 11, 12, 13 -> calm(1 + random.nextInt(3));
            case 14 -> note("the kubelet's records are read", this::read);
            case 15 -> note("processes are read", this::readProcesses);
            case 16, 17 -> note("the kubelet hears the lists", this::list);
            case 18 -> note("pods are read", () -> plugin.tell(state -> state.podsSeen(kubelet.pods())));
            case 19 -> crashOrStart();
            case 20 -> note("the kubelet restarts", () -> kubelet.restart(plugin.now));
            case 21 -> faultOrResume(GPUS.get(random.nextInt(GPUS.size())));
            case 22 ->
                note("the checkpoint changes readability", () -> kubelet.checkpointReadable = random.nextInt(3) > 0);
            default -> note("lingering processes end", kubelet.lingering::clear);
        }
    }

    private void admit() {
        List<String> resources = List.copyOf(kubelet.healthy.keySet());
        if (!plugin.isServing() || resources.isEmpty()) {
            return;
        }
        String resource = resources.get(random.nextInt(resources.size()));
        List<String> free = kubelet.free(resource);
        if (free.isEmpty()) {
            return;
        }
        int first = random.nextInt(free.size());
        List<String> ids = List.copyOf(free.subList(first, Math.min(free.size(), first + 1 + random.nextInt(2))));
        if (plugin.allocate(resource, ids)) {
            long delay = random.nextBoolean() ? 0 : random.nextLong(ModelKubelet.SLOWEST_RECORD.toMillis());
            Pod pod = new Pod("pod" + ++pods, resource, ids, random.nextInt(3) == 0, plugin.now.plusMillis(delay));
            log.add(() -> "admit " + pod + " recorded in " + delay + " ms");
            kubelet.running.add(pod);
            kubelet.recordUntil(plugin.now);
        }
    }

    private void end(boolean byForce) {
        if (!kubelet.running.isEmpty()) {
            Pod pod = kubelet.running.remove(random.nextInt(kubelet.running.size()));
            log.add(() -> (byForce ? "force-delete " : "end ") + pod.name);
            if (byForce && pod.recorded) {
                kubelet.lingering.add(pod);
            }
        }
    }

    private void changeConfig() {
        int next = random.nextInt(SPECS.size() + 2);
        log.add(() -> "config " + next);
        if (next == SPECS.size() + 1) {
            plugin.tell(NodeState::specGone);
        } else {
            retiring = next == SPECS.size();
            spec = retiring ? spec : next;
            sendSpec();
        }
    }

    private void sendSpec() {
        plugin.tell(state -> state.specReceived(
                SPECS.get(spec).relaying(List.of(), List.copyOf(resumes.values()), retiring, false), 1));
    }

    private void faultOrResume(String gpu) {
        if (faulted.remove(gpu)) {
            log.add(() -> "resume " + gpu);
            resumes.put(gpu, new Resume(gpu, "token" + log.size()));
        } else if (plugin.isServing()) {
            // Any resume that is still on its way arrives first, and the fault is on disk a moment later.
            sendSpec();
            note("Xid 79 on " + gpu, () -> plugin.tell(state -> state.signalled(new Signal.Xid(gpu, null, 79))));
            plugin.save();
            faulted.add(gpu);
            everFaulted.add(gpu);
        }
    }

    private void crashOrStart() {
        if (plugin.isUp()) {
            note("crash", plugin::crash);
            kubelet.healthy.clear();
        }
        if (random.nextInt(4) > 0) {
            note("start", this::start);
        }
    }

    /** The API server may be away, so no spec need follow. */
    private void start() {
        plugin.start();
        plugin.tell(state -> state.scanned(SCAN));
        read();
    }

    /** Time passes, in which the plugin does its rounds. The kubelet need not hear of their outcome. */
    private void calm(int rounds) {
        log.add(() -> rounds + " rounds");
        for (int round = 0; round < rounds; round++) {
            plugin.save();
            plugin.now = plugin.now.plusMillis(1_100 + 4_000L * (random.nextInt(4) / 3));
            kubelet.recordUntil(plugin.now);
            read();
            plugin.now = plugin.now.plusMillis(10);
            readProcesses();
            if (random.nextBoolean()) {
                list();
            }
            check();
        }
    }

    private void read() {
        KubeletView view = kubelet.view(plugin.now);
        boolean blind = sabotage == Sabotage.TRUST_POD_RESOURCES_ALONE
                || (sabotage == Sabotage.TAKE_UNREADABLE_CHECKPOINT_FOR_EMPTY && view.checkpoint() == null);
        plugin.tell(state ->
                state.kubeletRead(blind ? new KubeletView(view.at(), List.of(), view.podResources(), null) : view));
    }

    /** A running pod need not have a process on its GPU, so only lingering ones show. */
    private void readProcesses() {
        if (plugin.isServing() && !plugin.snapshot.processesWanted().isEmpty()) {
            Map<String, List<Integer>> pids = new HashMap<>();
            for (String gpu : plugin.snapshot.processesWanted()) {
                boolean busy = sabotage != Sabotage.IGNORE_PROCESSES
                        && kubelet.lingering.stream().anyMatch(pod -> pod.isOn(gpu));
                pids.put(gpu, busy ? List.of(4242) : List.of());
            }
            plugin.tell(state -> state.processesSeen(new Processes(plugin.now, pids)));
        }
    }

    private void list() {
        if (plugin.isServing()) {
            kubelet.hear(plugin.healthyIds());
        }
    }

    private void check() {
        Promises.noGpuIsBookedTwice(kubelet, GPUS);
        if (plugin.isServing()) {
            Promises.noHeldGpuIsOfferedElsewhere(kubelet, plugin.snapshot);
            Promises.noPodIsEnded(kubelet, plugin.snapshot, everFaulted);
            Promises.noFaultedGpuIsOffered(plugin.snapshot, faulted);
        }
    }

    private void finish() {
        log.add(() -> "all pods end");
        kubelet.running.clear();
        kubelet.lingering.clear();
        kubelet.checkpointReadable = true;
        retiring = false;
        List.copyOf(faulted).forEach(this::faultOrResume);
        if (!plugin.isUp()) {
            start();
        }
        sendSpec();
        list();
        plugin.now = plugin.now.plusSeconds(10);
        calm(1);
        Set<Seat> offered = new HashSet<>(plugin.snapshot.standings().stream()
                .filter(Standing::isHealthy)
                .map(Standing::seat)
                .toList());
        if (!offered.equals(new HashSet<>(Seat.allIn(plugin.plan(SPECS.get(spec), SCAN.hardware()))))
                || !plugin.snapshot.claims().isEmpty()) {
            throw new Promises.Broken("The node has not reached its config, and has " + plugin.snapshot.standings());
        }
    }

    private void note(String what, Runnable action) {
        log.add(() -> what);
        action.run();
    }
}
