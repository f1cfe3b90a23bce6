package dev.kgres.core.clock;

import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The clocks to lock a GPU to. One that is null is left to the driver. */
public record Clocks(
        @Nullable Integer graphicsMHz, @Nullable Integer memoryMHz) {
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ").setEmptyValue("default clocks");
        if (graphicsMHz != null) {
            text.add("graphics " + graphicsMHz + " MHz");
        }
        if (memoryMHz != null) {
            text.add("memory " + memoryMHz + " MHz");
        }
        return text.toString();
    }
}
