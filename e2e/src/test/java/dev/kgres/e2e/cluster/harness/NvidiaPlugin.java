package dev.kgres.e2e.cluster.harness;

import dev.kgres.proto.Protocol;
import dev.kgres.proto.UnixSockets;
import dev.kgres.proto.deviceplugin.AllocateRequest;
import dev.kgres.proto.deviceplugin.AllocateResponse;
import dev.kgres.proto.deviceplugin.ContainerAllocateResponse;
import dev.kgres.proto.deviceplugin.Device;
import dev.kgres.proto.deviceplugin.DevicePluginGrpc;
import dev.kgres.proto.deviceplugin.DevicePluginOptions;
import dev.kgres.proto.deviceplugin.Empty;
import dev.kgres.proto.deviceplugin.ListAndWatchResponse;
import dev.kgres.proto.deviceplugin.RegisterRequest;
import dev.kgres.proto.deviceplugin.RegistrationGrpc;
import io.grpc.ManagedChannel;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Path;

/** What the kubelet and kgres can see of NVIDIA's plugin: its socket, its resource, its IDs and its variable. */
public final class NvidiaPlugin extends DevicePluginGrpc.DevicePluginImplBase implements AutoCloseable {
    private static final Path SOCKET = Path.of("/var/lib/kubelet/device-plugins/nvidia-gpu.sock");

    private final UnixSockets sockets = new UnixSockets("nvidia-plugin");
    private io.grpc.Server server;

    public void register() throws IOException {
        server = sockets.serve(SOCKET, this);
        ManagedChannel kubelet = sockets.connect(SOCKET.resolveSibling(Protocol.KUBELET_SOCKET));
        RegistrationGrpc.newBlockingStub(kubelet)
                .register(RegisterRequest.newBuilder()
                        .setVersion(Protocol.VERSION)
                        .setEndpoint(SOCKET.getFileName().toString())
                        .setResourceName("nvidia.com/gpu")
                        .build());
        kubelet.shutdown();
    }

    @Override
    public void getDevicePluginOptions(Empty request, StreamObserver<DevicePluginOptions> answer) {
        answer.onNext(DevicePluginOptions.getDefaultInstance());
        answer.onCompleted();
    }

    @Override
    public void listAndWatch(Empty request, StreamObserver<ListAndWatchResponse> answers) {
        ListAndWatchResponse.Builder list = ListAndWatchResponse.newBuilder();
        Machine.gpus()
                .forEach(gpu ->
                        list.addDevices(Device.newBuilder().setId(gpu.uuid()).setHealth(Protocol.HEALTHY)));
        answers.onNext(list.build());
    }

    @Override
    public void allocate(AllocateRequest request, StreamObserver<AllocateResponse> answer) {
        AllocateResponse.Builder response = AllocateResponse.newBuilder();
        response.addContainerResponses(ContainerAllocateResponse.newBuilder()
                .putEnvs(
                        "NVIDIA_VISIBLE_DEVICES",
                        String.join(",", request.getContainerRequests(0).getDeviceIdsList())));
        answer.onNext(response.build());
        answer.onCompleted();
    }

    @Override
    public void close() throws IOException {
        UnixSockets.stop(server, SOCKET);
        sockets.close();
    }
}
