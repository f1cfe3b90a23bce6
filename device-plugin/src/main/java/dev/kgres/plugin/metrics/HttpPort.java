package dev.kgres.plugin.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.kgres.api.Condition;
import dev.kgres.plugin.kubelet.RpcTimes;
import dev.kgres.plugin.report.Conditions;
import dev.kgres.plugin.state.Snapshot;
import dev.kgres.plugin.state.StateOwner;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Serves {@code /metrics}, {@code /livez} and {@code /readyz}. */
public final class HttpPort implements AutoCloseable {
    private static final String TEXT = "text/plain; charset=utf-8";

    private final StateOwner owner;
    private final RpcTimes times;
    private final HttpServer server;

    /** More than one, so that a client that stalls does not fail the probes. */
    private final ExecutorService threads =
            new ThreadPoolExecutor(3, 3, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());

    public HttpPort(int port, StateOwner owner, RpcTimes times) throws IOException {
        this.owner = owner;
        this.times = times;
        server = HttpServer.create(new InetSocketAddress(port), 0);
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            switch (exchange.getRequestURI().getPath()) {
                case "/metrics" -> {
                    ByteArrayOutputStream text = new ByteArrayOutputStream();
                    PrometheusTextFormatWriter.create().write(text, Metrics.of(owner.snapshot(), times));
                    send(exchange, 200, PrometheusTextFormatWriter.CONTENT_TYPE, text.toByteArray());
                }
                case "/livez", "/healthz" -> {
                    boolean alive = owner.ask(state -> {})
                            .thenApply(snapshot -> true)
                            .completeOnTimeout(false, 5, TimeUnit.SECONDS)
                            .join();
                    probe(exchange, alive, alive ? "ok" : "The plugin's state has stopped following events.");
                }
                case "/readyz" -> {
                    Snapshot snapshot = owner.snapshot();
                    Condition ready = Conditions.ready(snapshot);
                    probe(exchange, isDoingItsJob(snapshot, ready), ready.reason() + ": " + ready.message());
                }
                default -> send(exchange, 404, TEXT, "Try /metrics, /livez or /readyz.\n".getBytes(UTF_8));
            }
        }
    }

    /** Readiness paces a rolling upgrade, so it is about the plugin: one bad GPU must not hold up the other nodes. */
    private static boolean isDoingItsJob(Snapshot snapshot, Condition ready) {
        return switch (snapshot.phase()) {
            case STARTING, NO_SPEC, WAITING_FOR_RIVAL -> false;
            case SERVING -> snapshot.isRegistered() && !ready.reason().equals(Conditions.NO_DRIVER);
            case YIELDING, RETIRING, RETIRED -> snapshot.isRegistered();
        };
    }

    private static void probe(HttpExchange exchange, boolean good, String message) throws IOException {
        send(exchange, good ? 200 : 503, TEXT, (message + "\n").getBytes(UTF_8));
    }

    private static void send(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
