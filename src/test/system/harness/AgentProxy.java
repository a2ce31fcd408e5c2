package system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.agent.NodeProtocol;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.NodeName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Stands between the agents and the server, to hold, lose and repeat chosen orders and results. The rest passes unchanged. */
public final class AgentProxy implements AutoCloseable {
    /** A poll is cut this short, so that a release or a repeat takes effect soon. */
    private static final int POLL_SECONDS = 1;

    private static final int BAD_GATEWAY = 502;
    private static final PlainHttp.Answer ACCEPTED = answer(204, "");

    private final URI upstream;
    private final HttpServer listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Hold> orderHolds = new CopyOnWriteArrayList<>();
    private final List<Hold> resultHolds = new CopyOnWriteArrayList<>();
    private final Map<OrderId, Seen> seen = new ConcurrentHashMap<>();
    private final Map<OrderId, Answered> answered = new ConcurrentHashMap<>();
    private final Map<OrderId, Repeat> repeats = new ConcurrentHashMap<>();

    private final Map<NodeName, Long> heartbeats = new ConcurrentHashMap<>();

    private final Map<OrderId, NodeOrder> nodeOrders = new ConcurrentHashMap<>();
    private volatile Predicate<NodeOrder> heldNodeResults = order -> false;
    private volatile NodeOrder lastHeld;
    private volatile boolean losesInventories;

    private record Seen(NodeName node, Delivery order) {}

    private record Answered(PlainHttp sender, AgentProtocol.Result result) {}

    private record Repeat(Seen seen, AtomicBoolean listed, AtomicReference<Outcome> outcome) {}

    AgentProxy(URI upstream) {
        // Otherwise each answer waits 40 ms for an acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        this.upstream = upstream;
        listener =
                Unchecked.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
        listener.setExecutor(threads);
        listener.createContext("/", this::handle);
        listener.start();
    }

    /** The path tells the proxy who is calling. */
    URI urlFor(NodeName node) {
        return URI.create(
                "http://" + Ports.LOOPBACK + ":" + listener.getAddress().getPort() + "/" + node);
    }

    public static Predicate<Delivery> ofType(Class<? extends Order> type) {
        return delivery -> type.isInstance(delivery.order());
    }

    /** Keeps the chosen orders from their agents. */
    public Hold holdOrders(Predicate<Delivery> chosen) {
        Hold hold = new Hold(chosen);
        orderHolds.add(hold);
        return hold;
    }

    /** Lets the chosen orders be carried out, and keeps their results from the server. The agents take them for delivered. */
    public Hold holdResults(Predicate<Delivery> chosen) {
        Hold hold = new Hold(chosen);
        resultHolds.add(hold);
        return hold;
    }

    /** From now on, exactly these orders' results are kept from the server. Their agents keep trying. */
    public void holdNodeResults(Predicate<NodeOrder> chosen) {
        heldNodeResults = chosen;
    }

    public void awaitHeldNodeResult(Class<? extends NodeOrder> type) {
        Await.until("the result of a " + type.getSimpleName(), () -> type.isInstance(lastHeld));
        lastHeld = null;
    }

    /** Gives an order to its agent although the server no longer lists it. The answer also goes to the server. */
    public Outcome deliverLate(Delivery order) {
        Repeat repeat = new Repeat(seen.get(order.id()), new AtomicBoolean(), new AtomicReference<>());
        repeats.put(order.id(), repeat);
        try {
            return Await.until("the answer to " + order, repeat.outcome()::get, Objects::nonNull);
        } finally {
            repeats.remove(order.id());
        }
    }

    /** Sends the server the order's latest result once more. */
    public void repeatResult(Delivery order) {
        Answered last = answered.get(order.id());
        Await.until(
                "the server to take " + last.result(),
                () -> last.sender().send("POST", AgentProtocol.RESULTS, Json.write(last.result())),
                answer -> answer.status() == ACCEPTED.status());
    }

    /** The latest answer to the order, whether or not it has reached the server. */
    public Outcome outcomeOf(Delivery order) {
        return answered.get(order.id()).result().outcome();
    }

    public Node nodeOf(Cluster cluster, Delivery order) {
        return cluster.node(seen.get(order.id()).node());
    }

    /** Waits for more heartbeats from the node. They come as often as the planner runs, so they measure its chances to act. */
    public void awaitHeartbeats(Node node, int count) {
        long enough = heartbeats.getOrDefault(node.name(), 0L) + count;
        Await.until(count + " heartbeats from " + node, () -> heartbeats.getOrDefault(node.name(), 0L) >= enough);
    }

    /** The server then never hears what the disks hold, or lack. */
    public void loseInventories() {
        losesInventories = true;
    }

    public void releaseAll() {
        losesInventories = false;
        holdNodeResults(order -> false);
        for (List<Hold> holds : List.of(orderHolds, resultHolds)) {
            holds.forEach(Hold::release);
            holds.clear();
        }
    }

    @Override
    public void close() {
        listener.stop(0);
        threads.shutdownNow();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            PlainHttp.Answer answer = answerFor(exchange);
            byte[] body = answer.body().getBytes(UTF_8);
            exchange.getResponseHeaders()
                    .set(
                            "Content-Type",
                            answer.headers().firstValue("Content-Type").orElse("application/json"));
            exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
            if (body.length > 0) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    private PlainHttp.Answer answerFor(HttpExchange exchange) throws IOException {
        String[] parts = exchange.getRequestURI().getPath().split("/", 3);
        String path = "/" + parts[2];
        byte[] body = exchange.getRequestBody().readAllBytes();
        Map<String, String> headers = Stream.of("Authorization", AgentProtocol.INSTANCE)
                .filter(exchange.getRequestHeaders()::containsKey)
                .collect(Collectors.toMap(name -> name, exchange.getRequestHeaders()::getFirst));
        PlainHttp sender = new PlainHttp(upstream, headers);
        if (path.equals(AgentProtocol.HEARTBEAT)) {
            heartbeats.merge(new NodeName(parts[1]), 1L, Long::sum);
        }
        try {
            return switch (path) {
                case AgentProtocol.ORDERS ->
                    poll(new NodeName(parts[1]), sender, Json.read(body, AgentProtocol.Poll.class));
                case AgentProtocol.RESULTS -> result(sender, body);
                case AgentProtocol.INVENTORY -> losesInventories ? ACCEPTED : sender.send("POST", path, body);
                case NodeProtocol.ORDERS -> nodePoll(sender, body);
                case NodeProtocol.RESULTS -> nodeResult(sender, body);
                default -> sender.send("POST", path, body);
            };
        } catch (UncheckedIOException e) {
            return answer(BAD_GATEWAY, "");
        }
    }

    private PlainHttp.Answer poll(NodeName node, PlainHttp sender, AgentProtocol.Poll poll) {
        // Held orders count as known, or the server would answer every poll at once.
        List<OrderId> known = new ArrayList<>(poll.known());
        orderHolds.forEach(hold -> known.addAll(hold.held()));
        int waitSeconds = Math.min(poll.waitSeconds(), POLL_SECONDS);
        PlainHttp.Answer answer = sender.send(
                "POST",
                AgentProtocol.ORDERS,
                Json.write(new AgentProtocol.Poll(
                        known, poll.rebuildMiBPerSecond(), poll.lastActedOn(), waitSeconds, poll.format())));
        if (answer.status() != 200) {
            return answer;
        }
        AgentProtocol.Orders open = Json.read(answer.body().getBytes(UTF_8), AgentProtocol.Orders.class);
        List<Delivery> passed = new ArrayList<>();
        for (Delivery order : open.orders()) {
            seen.put(order.id(), new Seen(node, order));
            if (orderHolds.stream().noneMatch(hold -> hold.catches(order, () -> {}))) {
                passed.add(order);
            }
        }
        passed.addAll(repeatsFor(node, poll));
        return answer(200, new String(Json.write(new AgentProtocol.Orders(passed, open.rebuildMiBPerSecond())), UTF_8));
    }

    /** An agent takes an order anew only after a list without it, and drops it with the first list that lacks it again. */
    private List<Delivery> repeatsFor(NodeName node, AgentProtocol.Poll poll) {
        List<Delivery> due = new ArrayList<>();
        repeats.forEach((id, repeat) -> {
            if (repeat.seen().node().equals(node)
                    && (repeat.listed().get() || !poll.known().contains(id))) {
                repeat.listed().set(true);
                due.add(repeat.seen().order());
            }
        });
        return due;
    }

    private PlainHttp.Answer result(PlainHttp sender, byte[] body) {
        AgentProtocol.Result result = Json.read(body, AgentProtocol.Result.class);
        Delivery order = seen.get(result.orderId()).order();
        answered.put(order.id(), new Answered(sender, result));
        boolean held = resultHolds.stream().anyMatch(hold -> hold.catches(order, () -> repeatResult(order)));
        PlainHttp.Answer answer = held ? ACCEPTED : sender.send("POST", AgentProtocol.RESULTS, body);
        Repeat repeat = repeats.get(order.id());
        if (repeat != null && repeat.listed().get()) {
            repeat.outcome().set(result.outcome());
        }
        return answer;
    }

    private PlainHttp.Answer nodePoll(PlainHttp sender, byte[] body) {
        PlainHttp.Answer answer = sender.send("POST", NodeProtocol.ORDERS, body);
        if (answer.status() == 200) {
            Json.read(answer.body().getBytes(UTF_8), NodeProtocol.Orders.class)
                    .orders()
                    .forEach(delivery -> nodeOrders.put(delivery.id(), delivery.order()));
        }
        return answer;
    }

    private PlainHttp.Answer nodeResult(PlainHttp sender, byte[] body) {
        NodeOrder order =
                nodeOrders.get(Json.read(body, NodeProtocol.Result.class).orderId());
        if (heldNodeResults.test(order)) {
            lastHeld = order;
            return answer(BAD_GATEWAY, "");
        }
        return sender.send("POST", NodeProtocol.RESULTS, body);
    }

    private static PlainHttp.Answer answer(int status, String body) {
        return new PlainHttp.Answer(status, HttpHeaders.of(Map.of(), (name, value) -> true), body);
    }
}
