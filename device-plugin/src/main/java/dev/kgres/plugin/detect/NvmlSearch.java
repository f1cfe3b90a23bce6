package dev.kgres.plugin.detect;

import dev.kgres.plugin.nvml.NvmlException.Status;
import dev.kgres.plugin.probe.GpuException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where NVML is looked for, and what to tell the administrator when it will not start.
 *
 * @param library the one file to load, if it was named
 */
record NvmlSearch(@Nullable Path library, Path driverRoot) {
    private static final String NAME = "libnvidia-ml.so.1";
    private static final List<String> FOLDERS = List.of(
            "usr/lib64",
            "usr/lib/x86_64-linux-gnu",
            "usr/lib/aarch64-linux-gnu",
            "lib64",
            "lib/x86_64-linux-gnu",
            "lib/aarch64-linux-gnu");

    /** The bare name, last, is for the dynamic loader, which finds what NVIDIA's container runtime has injected. */
    List<String> candidates() {
        if (library != null) {
            return List.of(library.toAbsolutePath().toString());
        }
        List<String> candidates = new ArrayList<>();
        for (String folder : FOLDERS) {
            Path file = driverRoot.resolve(folder).resolve(NAME).toAbsolutePath();
            if (Files.exists(file)) {
                candidates.add(file.toString());
            }
        }
        candidates.add(NAME);
        return candidates;
    }

    String explain(GpuException failure) {
        if (!failure.is(Status.LIBRARY_NOT_FOUND)) {
            return "NVML does not start: " + failure.getMessage() + ".";
        }
        String searched = library != null
                ? ""
                : " Searched " + String.join(", ", FOLDERS) + " under " + driverRoot + ", then the loader's own path.";
        return "NVML cannot be loaded: " + failure.getMessage() + "." + searched;
    }

    String fix(GpuException failure) {
        if (failure.is(Status.LIBRARY_NOT_FOUND)) {
            return "Install NVIDIA's driver. Give the plugin NVIDIA's container runtime (the chart's runtimeClassName),"
                    + " --driver-root or --nvml-library. Away from the GPUs, give --hardware.";
        }
        if (failure.is(Status.LIB_RM_VERSION_MISMATCH)) {
            return "The driver was upgraded while its old kernel module was loaded: reboot the node.";
        }
        if (failure.is(Status.FUNCTION_NOT_FOUND)) {
            return "Check that this file is NVIDIA's " + NAME + ".";
        }
        return "Check with nvidia-smi that the kernel driver is loaded, and that this process may open /dev/nvidiactl.";
    }
}
