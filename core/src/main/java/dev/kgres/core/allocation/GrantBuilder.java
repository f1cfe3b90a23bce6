package dev.kgres.core.allocation;

import dev.kgres.core.allocation.Grant.DeviceFile;
import dev.kgres.core.allocation.Grant.Mount;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A grant while its parts are gathered. A file that several devices need is passed once. */
final class GrantBuilder {
    final Map<String, String> env = new TreeMap<>();
    final List<Mount> mounts = new ArrayList<>();
    final Map<String, String> annotations = new TreeMap<>();
    final List<String> cdiDevices = new ArrayList<>();
    private final Map<String, DeviceFile> deviceFiles = new LinkedHashMap<>();

    void addFile(String file) {
        addFile("", file);
    }

    void addFile(String hostRoot, String file) {
        deviceFiles.putIfAbsent(file, new DeviceFile(under(hostRoot, file), file));
    }

    static String under(String folder, String absolutePath) {
        return (folder.endsWith("/") ? folder.substring(0, folder.length() - 1) : folder) + absolutePath;
    }

    Grant build() {
        return new Grant(
                Collections.unmodifiableMap(env),
                List.copyOf(deviceFiles.values()),
                List.copyOf(mounts),
                Collections.unmodifiableMap(annotations),
                List.copyOf(cdiDevices));
    }
}
