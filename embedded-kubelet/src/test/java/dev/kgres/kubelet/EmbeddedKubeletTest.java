package dev.kgres.kubelet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import io.grpc.Server;
import io.grpc.stub.StreamObserver;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedKubeletTest {
    private static final String RESOURCE = "example.org/widget";

    @Test
    void givesEachHealthyDeviceToOnePodAtATime(@TempDir Path dir) throws Exception {
        try (EmbeddedKubelet kubelet = new EmbeddedKubelet(dir);
                UnixSockets sockets = new UnixSockets("plugin")) {
            Server plugin = sockets.serve(dir.resolve("widget.sock"), new TwoWidgets());
            ManagedChannel channel = sockets.connect(dir.resolve(Protocol.KUBELET_SOCKET));
            var unused = RegistrationGrpc.newBlockingStub(channel)
                    .register(RegisterRequest.newBuilder()
                            .setVersion(Protocol.VERSION)
                            .setEndpoint("widget.sock")
                            .setResourceName(RESOURCE)
                            .build());
            assertThat(kubelet.await(RESOURCE, Duration.ofSeconds(30)).devices())
                    .hasSize(2);

            assertThat(kubelet.admit("a", "main", RESOURCE, 1).ids()).containsExactly("good");
            assertThatThrownBy(() -> kubelet.admit("b", "main", RESOURCE, 1)).hasMessageContaining("0 free");

            kubelet.end("a");
            assertThat(dir.resolve(Protocol.CHECKPOINT)).content().contains("uid-a");
            assertThat(kubelet.admit("b", "main", RESOURCE, 1).ids()).containsExactly("good");
            assertThat(dir.resolve(Protocol.CHECKPOINT))
                    .content()
                    .contains("uid-b")
                    .doesNotContain("uid-a");

            kubelet.restart();
            assertThat(dir.resolve("widget.sock")).doesNotExist();
            assertThat(kubelet.resources()).isEmpty();
            channel.shutdownNow();
            plugin.shutdownNow();
        }
    }

    private static final class TwoWidgets extends DevicePluginGrpc.DevicePluginImplBase {
        @Override
        public void getDevicePluginOptions(Empty request, StreamObserver<DevicePluginOptions> response) {
            response.onNext(DevicePluginOptions.getDefaultInstance());
            response.onCompleted();
        }

        @Override
        public void listAndWatch(Empty request, StreamObserver<ListAndWatchResponse> response) {
            response.onNext(ListAndWatchResponse.newBuilder()
                    .addDevices(Device.newBuilder().setId("bad").setHealth(Protocol.UNHEALTHY))
                    .addDevices(Device.newBuilder().setId("good").setHealth(Protocol.HEALTHY))
                    .build());
        }

        @Override
        public void allocate(AllocateRequest request, StreamObserver<AllocateResponse> response) {
            response.onNext(AllocateResponse.newBuilder()
                    .addContainerResponses(ContainerAllocateResponse.getDefaultInstance())
                    .build());
            response.onCompleted();
        }
    }
}
