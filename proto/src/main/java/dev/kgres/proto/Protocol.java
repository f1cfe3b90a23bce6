package dev.kgres.proto;

/** The fixed names of the device-plugin protocol. */
public final class Protocol {
    public static final String VERSION = "v1beta1";
    public static final String HEALTHY = "Healthy";
    public static final String UNHEALTHY = "Unhealthy";

    /** The kubelet's socket, in the plugin folder. */
    public static final String KUBELET_SOCKET = "kubelet.sock";

    /** The kubelet's record of who holds which device, in the plugin folder. */
    public static final String CHECKPOINT = "kubelet_internal_checkpoint";

    private Protocol() {}
}
