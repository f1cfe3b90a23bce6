package dev.kgres.core.resource;

import java.util.regex.Pattern;

/** The IDs of shares, spelt as NVIDIA's plugin spells its replicas: the device's ID, two colons and a number. */
public final class DeviceIds {
    private static final String SEPARATOR = "::";
    private static final Pattern NUMBER = Pattern.compile("0|[1-9]\\d{0,8}");

    private DeviceIds() {}

    public static String share(String deviceId, int number) {
        return sharePrefix(deviceId) + number;
    }

    /** What the IDs of all of a device's shares start with. */
    public static String sharePrefix(String deviceId) {
        return deviceId + SEPARATOR;
    }

    static boolean isShare(String id, String deviceId, int shares) {
        String prefix = sharePrefix(deviceId);
        if (!id.startsWith(prefix)) {
            return false;
        }
        String number = id.substring(prefix.length());
        return NUMBER.matcher(number).matches() && Integer.parseInt(number) < shares;
    }

    /** The ID of the device that an ID is, or is a share of. */
    public static String deviceOf(String id) {
        int separator = id.lastIndexOf(SEPARATOR);
        return separator < 0 ? id : id.substring(0, separator);
    }
}
