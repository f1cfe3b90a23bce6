package dev.kgres.core.finding;

import java.util.Locale;

/** A kind of finding. Each step that reports findings lists its kinds in an enum. */
public interface Code {
    String name();

    Severity severity();

    /** One sentence for the manual's list of codes. */
    String meaning();

    /** The stable code that users see, such as {@code cores-mismatch}. */
    default String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    default Finding finding(String message, String fix) {
        return new Finding(severity(), id(), null, null, message, fix);
    }
}
