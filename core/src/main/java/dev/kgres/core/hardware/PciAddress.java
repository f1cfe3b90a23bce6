package dev.kgres.core.hardware;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A PCI address, printed as sysfs spells it. NVML's eight-digit domains and lspci's missing ones are read too. */
public record PciAddress(long domain, int bus, int device, int function) implements Comparable<PciAddress> {
    private static final Pattern FORM =
            Pattern.compile("(?:(\\p{XDigit}{1,8}):)?(\\p{XDigit}{2}):(\\p{XDigit}{2})\\.([0-7])");

    public static Optional<PciAddress> parse(String text) {
        Matcher m = FORM.matcher(text.strip());
        if (!m.matches()) {
            return Optional.empty();
        }
        return Optional.of(new PciAddress(
                m.group(1) == null ? 0 : Long.parseLong(m.group(1), 16),
                Integer.parseInt(m.group(2), 16),
                Integer.parseInt(m.group(3), 16),
                Integer.parseInt(m.group(4))));
    }

    @Override
    public int compareTo(PciAddress other) {
        return Long.compare(position(), other.position());
    }

    private long position() {
        return domain << 24 | bus << 16 | device << 8 | function;
    }

    @Override
    public String toString() {
        return "%04x:%02x:%02x.%x".formatted(domain, bus, device, function);
    }
}
