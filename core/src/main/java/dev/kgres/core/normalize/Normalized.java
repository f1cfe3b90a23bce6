package dev.kgres.core.normalize;

import dev.kgres.core.conf.Gres;
import dev.kgres.core.finding.Finding;
import java.util.List;

/**
 * Slurm's answer for one node.
 *
 * @param ok false where slurmd refuses to start, and then there are no records; it can be true beside error findings
 * @param records in Slurm's final order
 * @param gres what the node must have: {@code Gres=}, or what stood in for it
 */
public record Normalized(boolean ok, List<GresRecord> records, List<Finding> findings, Gres gres) {}
