package dev.kgres.plugin.simulation;

/** A rule to break on purpose, to show that the simulation notices. */
enum Sabotage {
    NONE,
    TRUST_POD_RESOURCES_ALONE,
    FORGET_RECENT_ALLOCATES,
    IGNORE_PROCESSES,
    ALLOCATE_WITHDRAWN_DEVICES,
    TAKE_UNREADABLE_CHECKPOINT_FOR_EMPTY,
    FORGET_STATE_IN_A_CRASH
}
