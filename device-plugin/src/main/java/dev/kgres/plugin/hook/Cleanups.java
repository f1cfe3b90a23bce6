package dev.kgres.plugin.hook;

import dev.kgres.plugin.state.Cleanup;
import dev.kgres.plugin.state.Snapshot;
import dev.kgres.plugin.state.StateOwner;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Carries out each cleanup that a snapshot shows, once: the clocks first, so that an epilog can check them. */
public final class Cleanups implements Consumer<Snapshot> {
    private final StateOwner owner;
    private final Hooks hooks;
    private final HolderClocks clocks;
    private final Turns turns;
    private final Set<Cleanup> begun = new HashSet<>();

    public Cleanups(StateOwner owner, Hooks hooks, HolderClocks clocks, Turns turns) {
        this.owner = owner;
        this.hooks = hooks;
        this.clocks = clocks;
        this.turns = turns;
    }

    @Override
    public void accept(Snapshot snapshot) {
        begun.retainAll(snapshot.cleanups());
        for (Cleanup cleanup : snapshot.cleanups()) {
            if (begun.add(cleanup)) {
                var unused = turns.inTurn(cleanup.holder(), () -> run(cleanup));
            }
        }
    }

    private void run(Cleanup cleanup) throws InterruptedException {
        for (String gpu : cleanup.lockedGpus()) {
            clocks.reset(gpu).ifPresent(reason -> owner.send(state -> state.hookFailed(cleanup.holder(), reason)));
        }
        hooks.epilog(cleanup.holder(), cleanup.devices(), cleanup.hooks());
        owner.send(state -> state.cleanedUp(cleanup));
    }
}
