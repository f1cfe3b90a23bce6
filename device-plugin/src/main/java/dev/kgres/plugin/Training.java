package dev.kgres.plugin;

import dev.kgres.api.hardware.HardwareFile;
import dev.kgres.proto.Protocol;
import dev.kgres.proto.UnixSockets;
import dev.kgres.proto.deviceplugin.AllocateRequest;
import dev.kgres.proto.deviceplugin.ContainerAllocateRequest;
import dev.kgres.proto.deviceplugin.ContainerPreferredAllocationRequest;
import dev.kgres.proto.deviceplugin.Device;
import dev.kgres.proto.deviceplugin.DevicePluginGrpc;
import dev.kgres.proto.deviceplugin.Empty;
import dev.kgres.proto.deviceplugin.PreferredAllocationRequest;
import dev.kgres.proto.deviceplugin.RegisterRequest;
import dev.kgres.proto.deviceplugin.RegistrationGrpc;
import io.grpc.stub.StreamObserver;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Takes the plugin through a start and an admission in a folder of its own, to fill the JVM's start-up cache. */
public final class Training {
    private static final String CONFIG = """
            apiVersion: kgres.dev/v1alpha1
            kind: GresConfig
            metadata: {name: training}
            """;

    private Training() {}

    public static void main(String[] args) throws Exception {
        Path dir = Files.createTempDirectory("kgres");
        try (UnixSockets sockets = new UnixSockets("training")) {
            Registration kubelet = new Registration();
            sockets.serve(dir.resolve(Protocol.KUBELET_SOCKET), kubelet);
            Thread plugin = new Thread(() -> Main.commandLine()
                    .execute(
                            "--config=" + dir.resolve("config.yaml"),
                            "--plugin-dir=" + dir,
                            "--pod-resources-socket=" + dir.resolve("none"),
                            "--state-dir=" + dir.resolve("state"),
                            "--hardware=" + HardwareFile.DEFAULT_PROFILE,
                            "--http-port=0"));
            Files.writeString(dir.resolve("config.yaml"), CONFIG);
            plugin.start();
            admit(DevicePluginGrpc.newBlockingStub(
                    sockets.connect(dir.resolve(kubelet.endpoint.get(60, TimeUnit.SECONDS)))));
            plugin.interrupt();
            plugin.join();
        } finally {
            try (Stream<Path> files = Files.walk(dir)) {
                files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
            }
        }
        System.exit(0);
    }

    private static void admit(DevicePluginGrpc.DevicePluginBlockingStub plugin) {
        var unusedOptions = plugin.getDevicePluginOptions(Empty.getDefaultInstance());
        List<String> ids = plugin.listAndWatch(Empty.getDefaultInstance()).next().getDevicesList().stream()
                .map(Device::getId)
                .toList();
        List<String> chosen = plugin.getPreferredAllocation(PreferredAllocationRequest.newBuilder()
                        .addContainerRequests(ContainerPreferredAllocationRequest.newBuilder()
                                .addAllAvailableDeviceIds(ids)
                                .setAllocationSize(2))
                        .build())
                .getContainerResponses(0)
                .getDeviceIdsList();
        var unused = plugin.allocate(AllocateRequest.newBuilder()
                .addContainerRequests(ContainerAllocateRequest.newBuilder().addAllDeviceIds(chosen))
                .build());
    }

    private static final class Registration extends RegistrationGrpc.RegistrationImplBase {
        final CompletableFuture<String> endpoint = new CompletableFuture<>();

        @Override
        public void register(RegisterRequest request, StreamObserver<Empty> response) {
            response.onNext(Empty.getDefaultInstance());
            response.onCompleted();
            endpoint.complete(request.getEndpoint());
        }
    }
}
