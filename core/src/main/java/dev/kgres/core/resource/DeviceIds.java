package dev.kgres.core.resource;

/** The IDs of shares, spelt as NVIDIA's plugin spells its replicas: the device's ID, two colons and a number. */
public final class DeviceIds {
    private static final String SEPARATOR = "::";

    private DeviceIds() {}

    public static String share(String deviceId, int number) {
        return deviceId + SEPARATOR + number;
    }

    /** The ID of the device that an ID is, or is a share of. */
    public static String deviceOf(String id) {
        int separator = id.lastIndexOf(SEPARATOR);
        return separator < 0 ? id : id.substring(0, separator);
    }
}
