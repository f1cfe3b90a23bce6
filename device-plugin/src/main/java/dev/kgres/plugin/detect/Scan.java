package dev.kgres.plugin.detect;

import dev.kgres.core.finding.Finding;
import dev.kgres.core.hardware.Hardware;
import java.util.List;

/**
 * One look at a machine.
 *
 * @param complete false if NVML would not start and nothing else can stand in for it: the GPUs are then unknown, not
 *     absent. A finding says what was tried.
 */
public record Scan(Hardware hardware, List<Finding> findings, boolean complete) {}
