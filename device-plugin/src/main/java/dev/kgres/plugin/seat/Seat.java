package dev.kgres.plugin.seat;

import dev.kgres.core.plan.Plan;
import dev.kgres.core.resource.DeviceIds;
import dev.kgres.core.resource.Resource.Kind;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A device's place in one resource.
 *
 * @param foreign whether another plugin gave the device out under this name, which we then do not serve
 */
public record Seat(KnownDevice device, String resource, Kind kind, int shares, boolean foreign) {

    /** Where the plan wants each offered device. */
    public static List<Seat> allIn(Plan plan) {
        return plan.resources().stream()
                .flatMap(resource -> resource.offers().stream()
                        .map(offer -> new Seat(
                                KnownDevice.of(offer.device()),
                                resource.name().value(),
                                resource.kind(),
                                offer.shares(),
                                false)))
                .toList();
    }

    public boolean isWhole() {
        return kind == Kind.WHOLE;
    }

    /** What Slurm calls its units: the device's GRES name, or shard or mps. */
    public String gresName() {
        return isWhole() ? device.name() : kind.name().toLowerCase(Locale.ROOT);
    }

    /** The IDs that the kubelet sees. */
    public List<String> ids() {
        return isWhole()
                ? List.of(device.id())
                : IntStream.range(0, shares)
                        .mapToObj(number -> DeviceIds.share(device.id(), number))
                        .toList();
    }

    /** Whether an ID of a resource stands for this seat. A share need not be one of those now offered. */
    public boolean covers(String resourceName, String id) {
        return resource.equals(resourceName)
                && DeviceIds.deviceOf(id).equals(device.id())
                && id.equals(device.id()) == isWhole();
    }

    Key key() {
        return new Key(device.id(), resource, kind);
    }

    /** What must stay the same for a change not to be a move. */
    record Key(String deviceId, String resource, Kind kind) {}
}
