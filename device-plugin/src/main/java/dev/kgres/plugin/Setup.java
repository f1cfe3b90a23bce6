package dev.kgres.plugin;

import dev.kgres.api.GresNodeSpec;
import dev.kgres.api.config.NodeSpecs;
import dev.kgres.core.hardware.Hardware;
import dev.kgres.core.normalize.Detection;
import dev.kgres.core.plan.Plan;
import dev.kgres.core.plan.Planner;
import dev.kgres.plugin.accounting.UsageRecord;
import dev.kgres.plugin.detect.Machine;
import dev.kgres.plugin.host.Installation;
import java.nio.file.Path;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * All that a {@link Plugin} is given from outside.
 *
 * @param records takes each accounting record
 * @param onNewDriver runs when a driver upgrade is over and the state is saved
 */
public record Setup(
        String node,
        Folders folders,
        Installation installation,
        Machine machine,
        BiFunction<GresNodeSpec, Hardware, Plan> planner,
        Consumer<UsageRecord> records,
        Runnable onNewDriver) {

    /** Where things are, as this process sees them. */
    public record Folders(Path pluginDir, Path podResourcesSocket, Path stateDir, Path procRoot, Path driverRoot) {}

    /** A missing file is a matter of health here, and no reason to refuse the other devices. */
    public static Plan plan(GresNodeSpec spec, Hardware hardware) {
        return Planner.plan(NodeSpecs.toCore(spec), hardware, Detection.of(hardware), file -> true);
    }
}
