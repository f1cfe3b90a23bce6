package dev.kgres.core.allocation;

/** The place in a Slurm job whose environment is wanted. A container is a step that uses the whole allocation. */
public enum Scope {
    STEP,
    JOB,
    PROLOG
}
