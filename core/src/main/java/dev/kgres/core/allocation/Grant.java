package dev.kgres.core.allocation;

import java.util.List;
import java.util.Map;

/** All that a container gets for its devices of one resource. Device files are readable and writable. */
public record Grant(
        Map<String, String> env,
        List<DeviceFile> deviceFiles,
        List<Mount> mounts,
        Map<String, String> annotations,
        List<String> cdiDevices) {

    public record DeviceFile(String hostPath, String containerPath) {}

    public record Mount(String hostPath, String containerPath, boolean readOnly) {}
}
