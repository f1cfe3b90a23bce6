package dev.kgres.plugin.probe;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Turns the driver's standing request for a recovery action into a signal when it comes and when it goes. */
public final class RecoveryActions {
    /** For an event that does not say which action. */
    static final int UNNAMED = -1;

    private final Map<String, Integer> asked = new ConcurrentHashMap<>();

    public void saw(String gpuUuid, int action, Consumer<Signal> consumer) {
        Integer before = action == 0 ? asked.remove(gpuUuid) : asked.put(gpuUuid, action);
        if (action == 0 && before != null) {
            consumer.accept(new Signal.WasReset(gpuUuid));
        } else if (action != 0 && (before == null || before != action)) {
            consumer.accept(fault(gpuUuid, action));
        }
    }

    static Signal fault(String gpuUuid, int action) {
        String what = switch (action) {
            case 1 -> "a GPU reset";
            case 2 -> "a reboot";
            case 3 -> "an end to peer-to-peer traffic";
            case 4 -> "a drain and a GPU reset";
            default -> "a recovery action";
        };
        return new Signal.Fault(gpuUuid, "the driver asks for " + what);
    }
}
