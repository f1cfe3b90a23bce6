package dev.kgres.plugin.state;

import dev.kgres.api.HookSettings;
import dev.kgres.plugin.holder.Holder;
import dev.kgres.plugin.seat.KnownDevice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is still to be done for a holder that has ended. It is saved, and so done again if a crash cuts it short.
 *
 * @param hooks as configured when the holder ended
 */
public record Cleanup(
        Holder holder, List<KnownDevice> devices, @Nullable HookSettings hooks, List<String> lockedGpus) {

    public @Nullable String epilog() {
        return hooks == null ? null : hooks.epilog();
    }
}
