package dev.kgres.core.resource;

import org.jspecify.annotations.Nullable;

/**
 * A GRES that needs no device plugin: the Node gets it as capacity or, if it is never consumed, as a label.
 *
 * @param resource the name of the capacity or the label; no two have the same
 * @param type null if it has none, or sums several
 */
public record Counted(
        ResourceName resource, String name, @Nullable String type, long count, boolean noConsume) {}
