package dev.kgres.core.hardware;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A machine's CPUs. Slurm's {@code Cores=} counts abstract cores, socket by socket; the kernel and NVML count CPUs,
 * often interleaved. This converts between them.
 *
 * @param cores the kernel's CPU numbers of each abstract core
 * @param numaNodes the kernel's CPU numbers of each NUMA node
 */
public record Topology(int sockets, List<CpuSet> cores, SortedMap<Integer, CpuSet> numaNodes) {

    /** A machine that numbers its CPUs core by core, and has one NUMA node a socket. */
    public static Topology regular(int sockets, int coresPerSocket, int threadsPerCore) {
        List<CpuSet> cores = new ArrayList<>();
        for (int core = 0; core < sockets * coresPerSocket; core++) {
            cores.add(block(core, threadsPerCore));
        }
        SortedMap<Integer, CpuSet> numaNodes = new TreeMap<>();
        for (int socket = 0; socket < sockets; socket++) {
            numaNodes.put(socket, block(socket, coresPerSocket * threadsPerCore));
        }
        return new Topology(sockets, List.copyOf(cores), numaNodes);
    }

    private static CpuSet block(int position, int size) {
        return CpuSet.of(IntStream.range(position * size, (position + 1) * size));
    }

    public int cpuCount() {
        return (int) cores.stream().flatMapToInt(CpuSet::stream).count();
    }

    /** The CPUs of these abstract cores. Cores that the machine lacks have none. */
    public CpuSet cpusOf(CpuSet abstractCores) {
        return CpuSet.of(
                abstractCores.stream().filter(core -> core < cores.size()).flatMap(core -> cores.get(core).stream()));
    }

    /** The abstract cores that have any of these CPUs. */
    public CpuSet coresOf(CpuSet cpus) {
        return CpuSet.of(
                IntStream.range(0, cores.size()).filter(core -> cores.get(core).intersects(cpus)));
    }

    /** The NUMA nodes that have any of these CPUs, ascending. */
    public List<Integer> numaNodesOf(CpuSet cpus) {
        return numaNodes.entrySet().stream()
                .filter(node -> node.getValue().intersects(cpus))
                .map(Map.Entry::getKey)
                .toList();
    }
}
