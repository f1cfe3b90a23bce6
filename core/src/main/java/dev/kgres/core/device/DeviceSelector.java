package dev.kgres.core.device;

import dev.kgres.core.conf.Hostlist;
import dev.kgres.core.finding.RefusedException;
import dev.kgres.core.hardware.Gpu;
import dev.kgres.core.hardware.PciAddress;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * How an administrator names devices: by a file or a range of files, a UUID, an ID or a PCI address. What names a GPU
 * names its MIG instances too.
 */
public final class DeviceSelector {
    /** Says what a selector may be, for a finding's fix. */
    public static final String FORMS = "Name a device by its file, UUID or PCI address, as kgres detect lists them.";

    private DeviceSelector() {}

    public static Predicate<Device> of(String selector) {
        String text = selector.strip();
        Optional<PciAddress> address = PciAddress.parse(text);
        if (address.isPresent()) {
            return device -> address.get().equals(device.attachment().pci());
        }
        if (text.startsWith("/")) {
            return byFile(text);
        }
        return device -> text.equalsIgnoreCase(device.id())
                || text.equalsIgnoreCase(device.parentId())
                || text.equalsIgnoreCase(device.uuid());
    }

    private static Predicate<Device> byFile(String text) {
        Hostlist files;
        try {
            files = Hostlist.parse(text);
        } catch (RefusedException malformed) {
            return device -> false;
        }
        return device -> {
            Gpu gpu = device.gpu();
            return device.files().stream().anyMatch(files::contains)
                    || (gpu != null
                            && (files.contains(gpu.file())
                                    || gpu.extraFiles().stream().anyMatch(files::contains)));
        };
    }
}
