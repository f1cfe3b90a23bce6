package dev.kgres.e2e.bench;

import dev.kgres.e2e.nvml.StandIn;
import java.io.IOException;
import java.nio.file.Path;

/** A device plugin under measurement. */
interface Contender {
    /** Configures it for the scenario, and says how to start it. Its files go into the folder. */
    ProcessBuilder prepare(Scenario scenario, StandIn machine, Path folder) throws IOException;

    /** What the kubelet's probes and Prometheus ask of it at this second. At 0 they ask for everything. */
    void poll(int second) throws IOException;
}
