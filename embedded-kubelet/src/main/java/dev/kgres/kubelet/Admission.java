package dev.kgres.kubelet;

import dev.kgres.proto.deviceplugin.ContainerAllocateResponse;
import java.util.List;

/** What a container was given of one resource. Its pod is in the namespace {@link #NAMESPACE}. */
public record Admission(
        String pod, String container, String resource, List<String> ids, ContainerAllocateResponse response) {
    public static final String NAMESPACE = "default";

    public String podUid() {
        return "uid-" + pod;
    }
}
