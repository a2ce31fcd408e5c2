package system.ring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.holdfast.api.agent.NodeProtocol;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiPredicate;
import system.harness.Await;
import system.harness.PlainHttp;
import system.harness.Ports;
import system.harness.Unchecked;

/** Stands between the agents and the server, to hold back ring orders and to delay what the server observes. */
final class RingProxy implements AutoCloseable {
    private static final int BAD_GATEWAY = 502;
    private static final Set<String> OBSERVATIONS = Set.of(NodeProtocol.RESULTS, NodeProtocol.REPORT);

    /** An agent whose order is caught hears nothing of its node's orders until the release. */
    static final class Stop {
        private final BiPredicate<String, NodeOrder> chosen;
        private volatile boolean caught;
        private volatile boolean released;

        private Stop(BiPredicate<String, NodeOrder> chosen) {
            this.chosen = chosen;
        }

        void await() {
            Await.until("an order to be held", () -> caught);
        }

        void release() {
            released = true;
        }

        private boolean catches(String node, NodeOrder order) {
            boolean now = !released && chosen.test(node, order);
            if (now) {
                caught = true;
            }
            return now;
        }
    }

    private record Repeat(NodeProtocol.Delivery delivery, CompletableFuture<NodeOutcome> outcome) {}

    private final URI upstream;
    private final HttpServer listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Stop> stops = new CopyOnWriteArrayList<>();
    private final Set<String> reported = ConcurrentHashMap.newKeySet();
    private final Map<String, List<NodeProtocol.Delivery>> delivered = new ConcurrentHashMap<>();
    private final Map<String, Repeat> repeats = new ConcurrentHashMap<>();
    private volatile String unheard = "";
    private volatile Duration lag = Duration.ZERO;

    RingProxy(URI upstream) {
        // Otherwise each answer waits 40 ms for an acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        this.upstream = upstream;
        listener =
                Unchecked.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
        listener.setExecutor(threads);
        listener.createContext("/", this::handle);
        listener.start();
    }

    /** An agent adds its node's name as the path. */
    URI url() {
        return URI.create(
                "http://" + Ports.LOOPBACK + ":" + listener.getAddress().getPort());
    }

    Stop hold(Host host, Class<? extends NodeOrder> type) {
        Stop stop = new Stop((node, order) -> node.equals(host.toString()) && type.isInstance(order));
        stops.add(stop);
        return stop;
    }

    /** Lists the host's first order of that type again, from its agent's next poll until it is answered. */
    CompletableFuture<NodeOutcome> repeatFirst(Host host, Class<? extends NodeOrder> type) {
        Repeat repeat = new Repeat(
                delivered.get(host.toString()).stream()
                        .filter(delivery -> type.isInstance(delivery.order()))
                        .findFirst()
                        .orElseThrow(),
                new CompletableFuture<>());
        repeats.put(host.toString(), repeat);
        return repeat.outcome();
    }

    boolean hasReported(Host host) {
        return reported.contains(host.toString());
    }

    /** None of its results and reports reaches the server. */
    void stopHearing(Host host) {
        unheard = host.toString();
    }

    /** Every result and report reaches the server, this late. */
    void hearAllAfter(Duration delay) {
        lag = delay;
        unheard = "";
    }

    @Override
    public void close() {
        listener.stop(0);
        threads.shutdownNow();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            String[] parts = exchange.getRequestURI().getPath().split("/", 3);
            PlainHttp server = new PlainHttp(
                    upstream,
                    Map.of("Authorization", exchange.getRequestHeaders().getFirst("Authorization")));
            Optional<PlainHttp.Answer> answer = pass(
                    parts[1], "/" + parts[2], server, exchange.getRequestBody().readAllBytes());
            byte[] body = answer.map(PlainHttp.Answer::body).orElse("").getBytes(UTF_8);
            answer.ifPresent(
                    passed -> exchange.getResponseHeaders().set("Content-Type", passed.header("Content-Type")));
            exchange.sendResponseHeaders(
                    answer.map(PlainHttp.Answer::status).orElse(BAD_GATEWAY), body.length == 0 ? -1 : body.length);
            if (body.length > 0) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    private Optional<PlainHttp.Answer> pass(String node, String path, PlainHttp server, byte[] body) {
        Repeat repeat = repeats.get(node);
        if (repeat != null && path.equals(NodeProtocol.ORDERS)) {
            String orders = new String(Json.write(new NodeProtocol.Orders(List.of(repeat.delivery()))), UTF_8);
            return Optional.of(new PlainHttp.Answer(200, HttpHeaders.of(Map.of(), (name, value) -> true), orders));
        } else if (repeat != null && path.equals(NodeProtocol.RESULTS)) {
            repeats.remove(node)
                    .outcome()
                    .complete(Json.read(body, NodeProtocol.Result.class).outcome());
        }
        if (OBSERVATIONS.contains(path)) {
            if (node.equals(unheard)) {
                return Optional.empty();
            }
            Unchecked.run(() -> Thread.sleep(lag.toMillis()));
        }
        try {
            PlainHttp.Answer answer = server.send("POST", path, body);
            if (path.equals(NodeProtocol.REPORT) && answer.status() == 204) {
                reported.add(node);
            }
            return path.equals(NodeProtocol.ORDERS) && answer.status() == 200 && isHeld(node, answer)
                    ? Optional.empty()
                    : Optional.of(answer);
        } catch (UncheckedIOException e) {
            return Optional.empty();
        }
    }

    private boolean isHeld(String node, PlainHttp.Answer answer) {
        List<NodeProtocol.Delivery> listed = Json.read(answer.body().getBytes(UTF_8), NodeProtocol.Orders.class)
                .orders();
        delivered.computeIfAbsent(node, first -> new CopyOnWriteArrayList<>()).addAll(listed);
        return listed.stream()
                .anyMatch(delivery -> stops.stream().anyMatch(stop -> stop.catches(node, delivery.order())));
    }
}
