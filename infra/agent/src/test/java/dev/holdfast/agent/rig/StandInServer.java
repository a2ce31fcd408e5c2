package dev.holdfast.agent.rig;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.AgentProtocol.CopyProgress;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.agent.AgentProtocol.LogMark;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.host.process.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The server's side of the agent protocol on loopback. It sends whatever order a test gives it, however wrong. */
public final class StandInServer implements Closeable {
    public static final Ids IDS = Ids.secure();
    public static final String JOIN_TOKEN = "let-me-in";

    public final ClusterId cluster = ClusterId.next(IDS);
    public final List<Finding> findings = new CopyOnWriteArrayList<>();
    public final List<CopyProgress> progress = new CopyOnWriteArrayList<>();

    public final StandInKeys keys = new StandInKeys();
    private final HttpServer http;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<String, AgentProtocol.Join> members = new ConcurrentHashMap<>();
    private final Map<NodeName, AgentProtocol.Hello> hellos = new ConcurrentHashMap<>();
    private final Map<NodeName, AgentProtocol.Poll> polls = new ConcurrentHashMap<>();
    private final Map<NodeName, Inventory> inventories = new ConcurrentHashMap<>();
    private final Map<OrderId, Open> open = new LinkedHashMap<>();
    private long position;
    private int rebuildMiBPerSecond;

    private record Open(NodeName node, Delivery delivery, CompletableFuture<Outcome> answer) {}

    public StandInServer() throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        http.setExecutor(threads);
        http.createContext("/", this::handle);
        http.start();
    }

    public String url() {
        return "http://127.0.0.1:" + http.getAddress().getPort();
    }

    public synchronized CompletableFuture<Outcome> send(NodeName node, NodeId addressee, Order order) {
        Delivery delivery =
                new Delivery(OrderId.next(IDS), cluster, addressee, new LogMark(++position, EventId.next(IDS)), order);
        CompletableFuture<Outcome> answer = new CompletableFuture<>();
        open.put(delivery.id(), new Open(node, delivery, answer));
        notifyAll();
        return answer;
    }

    public synchronized void limitCopies(int mibPerSecond) {
        rebuildMiBPerSecond = mibPerSecond;
        notifyAll();
    }

    public NodeId idOf(NodeName node) {
        return members.values().stream()
                .filter(join -> join.name().equals(node))
                .findFirst()
                .orElseThrow()
                .nodeId();
    }

    public AgentProtocol.Hello helloOf(NodeName node) {
        return hellos.get(node);
    }

    public AgentProtocol.Poll lastPollOf(NodeName node) {
        return polls.get(node);
    }

    Inventory inventoryOf(NodeName node) {
        return inventories.get(node);
    }

    void forgetHello(NodeName node) {
        hellos.remove(node);
        inventories.remove(node);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            String token =
                    exchange.getRequestHeaders().getFirst("Authorization").substring("Bearer ".length());
            String path = exchange.getRequestURI().getPath();
            boolean allowed = path.equals(AgentProtocol.JOIN) ? token.equals(JOIN_TOKEN) : members.containsKey(token);
            byte[] body = exchange.getRequestBody().readAllBytes();
            byte[] reply = Json.write(
                    allowed
                            ? route(path, members.get(token), body)
                            : Problem.of(RefusalCode.UNAUTHENTICATED.because("The token is unknown.", "Use another.")));
            exchange.getResponseHeaders()
                    .set("Content-Type", allowed ? "application/json" : "application/problem+json");
            exchange.sendResponseHeaders(allowed ? 200 : 401, reply.length);
            exchange.getResponseBody().write(reply);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Object route(String path, AgentProtocol.Join caller, byte[] body) throws InterruptedException {
        switch (path) {
            case AgentProtocol.JOIN -> {
                AgentProtocol.Join join = Json.read(body, AgentProtocol.Join.class);
                members.put(join.credential(), join);
                return new AgentProtocol.Welcome(cluster, join.nodeId());
            }
            case AgentProtocol.HELLO -> {
                hellos.put(caller.name(), Json.read(body, AgentProtocol.Hello.class));
                return new AgentProtocol.Welcome(cluster, caller.nodeId());
            }
            case AgentProtocol.ORDERS -> {
                return poll(caller.name(), Json.read(body, AgentProtocol.Poll.class));
            }
            case KeyProtocol.NBD_KEY -> {
                return keys.answer(
                        caller.nodeId(),
                        members.values().stream()
                                .map(AgentProtocol.Join::nodeId)
                                .sorted(Comparator.comparing(NodeId::value))
                                .toList(),
                        Json.read(body, KeyProtocol.Ask.class));
            }
            case AgentProtocol.IO -> {
                return new AgentProtocol.IoPolicy(Settings.DEFAULTS.holdIoSeconds(), List.of());
            }
            case AgentProtocol.RESULTS -> complete(Json.read(body, AgentProtocol.Result.class));
            case AgentProtocol.INVENTORY -> inventories.put(caller.name(), Json.read(body, Inventory.class));
            case AgentProtocol.FINDINGS ->
                findings.add(Json.read(body, AgentProtocol.Report.class).finding());
            default ->
                progress.addAll(Json.read(body, AgentProtocol.Heartbeat.class).copies());
        }
        return Map.of();
    }

    private synchronized void complete(AgentProtocol.Result result) {
        Optional.ofNullable(open.remove(result.orderId()))
                .ifPresent(order -> order.answer().complete(result.outcome()));
    }

    private synchronized AgentProtocol.Orders poll(NodeName node, AgentProtocol.Poll poll) throws InterruptedException {
        polls.put(node, poll);
        Deadline deadline = Deadline.in(Duration.ofSeconds(poll.waitSeconds()));
        while (true) {
            List<Delivery> orders = open.values().stream()
                    .filter(order -> order.node().equals(node))
                    .map(Open::delivery)
                    .toList();
            boolean news = orders.stream().anyMatch(order -> !poll.known().contains(order.id()));
            if (news || poll.rebuildMiBPerSecond() != rebuildMiBPerSecond || deadline.passed()) {
                return new AgentProtocol.Orders(orders, rebuildMiBPerSecond);
            }
            wait(Math.max(1, deadline.left().toMillis()));
        }
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
    }
}
