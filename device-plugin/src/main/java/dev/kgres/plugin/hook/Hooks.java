package dev.kgres.plugin.hook;

import dev.kgres.api.HookSettings;
import dev.kgres.plugin.holder.Holder;
import dev.kgres.plugin.report.Notice;
import dev.kgres.plugin.report.Notices;
import dev.kgres.plugin.seat.KnownDevice;
import dev.kgres.plugin.state.StateOwner;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a holder's prolog or epilog, and drains its devices if that fails. */
public record Hooks(HookRunner runner, HookEnvironment environment, StateOwner owner, Notices notices) {

    /** The reason for which the devices were drained, if they were. */
    Optional<String> prolog(Holder holder, List<KnownDevice> devices, @Nullable HookSettings hooks)
            throws InterruptedException {
        return hooks == null ? Optional.empty() : run("prolog", hooks.prolog(), hooks, holder, devices);
    }

    void epilog(Holder holder, List<KnownDevice> devices, @Nullable HookSettings hooks) throws InterruptedException {
        if (hooks != null) {
            var unused = run("epilog", hooks.epilog(), hooks, holder, devices);
        }
    }

    private Optional<String> run(
            String stage, @Nullable String hook, HookSettings hooks, Holder holder, List<KnownDevice> devices)
            throws InterruptedException {
        if (hook == null) {
            return Optional.empty();
        }
        Optional<String> failure = runner.run(
                        hook,
                        environment.of(stage, holder, devices, owner.snapshot().plan()),
                        hooks.timeout())
                .map(how -> "The " + stage + " " + how);
        failure.ifPresent(reason -> {
            owner.ask(state -> state.hookFailed(holder, reason)).join();
            notices.add(new Notice(true, "HookFailed", reason, holder.claim()));
        });
        return failure;
    }
}
