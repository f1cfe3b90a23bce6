package dev.kgres.kubelet;

import dev.kgres.proto.Protocol;
import dev.kgres.proto.deviceplugin.AllocateRequest;
import dev.kgres.proto.deviceplugin.ContainerAllocateRequest;
import dev.kgres.proto.deviceplugin.ContainerAllocateResponse;
import dev.kgres.proto.deviceplugin.ContainerPreferredAllocationRequest;
import dev.kgres.proto.deviceplugin.Device;
import dev.kgres.proto.deviceplugin.DevicePluginGrpc;
import dev.kgres.proto.deviceplugin.DevicePluginOptions;
import dev.kgres.proto.deviceplugin.Empty;
import dev.kgres.proto.deviceplugin.ListAndWatchResponse;
import dev.kgres.proto.deviceplugin.PreStartContainerRequest;
import dev.kgres.proto.deviceplugin.PreferredAllocationRequest;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.stub.StreamObserver;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The kubelet's connection to one resource's server. A failed call throws gRPC's {@code StatusRuntimeException}. */
public final class PluginClient implements AutoCloseable {
    private final long registeredAt = System.nanoTime();
    private final ManagedChannel channel;
    private final DevicePluginGrpc.DevicePluginBlockingStub plugin;
    private final DevicePluginOptions options;
    private volatile @Nullable List<Device> devices;
    private volatile boolean connected = true;

    PluginClient(ManagedChannel channel) {
        this.channel = channel;
        this.plugin = DevicePluginGrpc.newBlockingStub(channel);
        this.options =
                plugin.withDeadlineAfter(10, TimeUnit.SECONDS).getDevicePluginOptions(Empty.getDefaultInstance());
    }

    /** Starts ListAndWatch, and tells of each list and of the stream's end. */
    void watch(Runnable onChange) {
        StreamObserver<ListAndWatchResponse> observer = new StreamObserver<>() {
            @Override
            public void onNext(ListAndWatchResponse list) {
                devices = list.getDevicesList();
                onChange.run();
            }

            @Override
            public void onError(Throwable cause) {
                onCompleted();
            }

            @Override
            public void onCompleted() {
                connected = false;
                onChange.run();
            }
        };
        // The stream outlives the Register call that it is started from.
        Context.ROOT.run(() -> DevicePluginGrpc.newStub(channel).listAndWatch(Empty.getDefaultInstance(), observer));
    }

    /** When its Register call was taken up, by {@link System#nanoTime}. */
    public long registeredAt() {
        return registeredAt;
    }

    public DevicePluginOptions options() {
        return options;
    }

    /** Whether a list has arrived and its stream is still open. */
    public boolean isListing() {
        return connected && devices != null;
    }

    /** The last list. */
    public List<Device> devices() {
        List<Device> last = devices;
        return last == null ? List.of() : last;
    }

    /** None once the stream has ended. */
    public List<String> healthyIds() {
        return devices().stream()
                .filter(device -> connected && device.getHealth().equals(Protocol.HEALTHY))
                .map(Device::getId)
                .toList();
    }

    public List<String> prefer(Collection<String> available, Collection<String> mustInclude, int size) {
        return plugin.getPreferredAllocation(PreferredAllocationRequest.newBuilder()
                        .addContainerRequests(ContainerPreferredAllocationRequest.newBuilder()
                                .addAllAvailableDeviceIds(available)
                                .addAllMustIncludeDeviceIds(mustInclude)
                                .setAllocationSize(size))
                        .build())
                .getContainerResponses(0)
                .getDeviceIdsList();
    }

    public ContainerAllocateResponse allocate(Collection<String> ids) {
        return plugin.allocate(AllocateRequest.newBuilder()
                        .addContainerRequests(
                                ContainerAllocateRequest.newBuilder().addAllDeviceIds(ids))
                        .build())
                .getContainerResponses(0);
    }

    /** Does what the kubelet does before each start of a container: nothing, unless the plugin asked for the call. */
    public void preStart(Collection<String> ids) {
        if (options.getPreStartRequired()) {
            var unused = plugin.withDeadlineAfter(30, TimeUnit.SECONDS)
                    .preStartContainer(PreStartContainerRequest.newBuilder()
                            .addAllDeviceIds(ids)
                            .build());
        }
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }
}
