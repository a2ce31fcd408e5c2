package benchmark;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.RecoveryProtocol;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.NodeName;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** A simulated node: it makes the calls of an agent without a ring or releases, over HTTP and as often, but has {@link SimulatedStorage}. */
final class SimulatedNode implements AutoCloseable {
    private static final String VERSION = "simulated";
    private static final int POLL_SECONDS = 10;
    private static final int ANSWERS_AT_ONCE = 8;
    private static final Duration RETRY_PAUSE = Duration.ofMillis(250);

    private final NodeName name;
    private final Wire.Target server;
    private final SimulatedStorage storage;
    private final List<Thread> loops = new ArrayList<>();
    private final ExecutorService answers = Executors.newFixedThreadPool(ANSWERS_AT_ONCE);
    private final Deque<Wire> idle = new ConcurrentLinkedDeque<>();
    private final List<Wire> wires = new CopyOnWriteArrayList<>();
    private volatile boolean closed;
    private volatile AgentProtocol.LogMark lastActedOn;
    private volatile Set<ReplicaId> lost = Set.of();
    private Set<OrderId> known = Set.of();
    private int copyLimit;
    private RecoveryProtocol.Ask asked = new RecoveryProtocol.Ask(null, 0, 0);

    /** Joins, with the token of {@code joining}, and says hello. */
    SimulatedNode(Wire.Target joining, NodeName name) {
        Ids ids = new Ids(new SecureRandom());
        this.name = name;
        this.server = joining.as(UUID.randomUUID().toString());
        this.storage = new SimulatedStorage(DiskId.next(ids));
        AgentProtocol.Welcome welcome;
        try (Wire wire = new Wire(joining)) {
            welcome = Json.read(
                    post(
                                    wire,
                                    AgentProtocol.JOIN,
                                    new AgentProtocol.Join(NodeId.next(ids), name, server.token(), VERSION))
                            .require(200),
                    AgentProtocol.Welcome.class);
        }
        call(
                AgentProtocol.HELLO,
                new AgentProtocol.Hello(welcome.clusterId(), VERSION, null, List.of(), List.of(storage.disk())));
        repeat(Duration.ZERO, this::takeOrders);
        repeat(Duration.ofSeconds(1), () -> {
            call(AgentProtocol.HEARTBEAT, new AgentProtocol.Heartbeat(List.of(), null));
            reportFindings();
        });
        repeat(Duration.ofSeconds(2), this::takeNotes);
        repeat(Duration.ofSeconds(3), () -> call(AgentProtocol.INVENTORY, storage.inventory()));
    }

    NodeName name() {
        return name;
    }

    Set<ReplicaId> replicas() {
        return storage.replicas();
    }

    /** Its engines find that these replicas are gone, and say so at once and every second until they are replaced. */
    void notice(Set<ReplicaId> gone) {
        lost = gone;
        reportFindings();
    }

    int enginesUsing(Set<ReplicaId> replicas) {
        return storage.heldBy(replicas).size();
    }

    /** As a loss of power. */
    @Override
    public void close() {
        closed = true;
        loops.forEach(Thread::interrupt);
        answers.shutdownNow();
        wires.forEach(Wire::close);
    }

    private void takeOrders() {
        AgentProtocol.Orders open = Json.read(
                call(
                        AgentProtocol.ORDERS,
                        new AgentProtocol.Poll(List.copyOf(known), copyLimit, lastActedOn, POLL_SECONDS)),
                AgentProtocol.Orders.class);
        for (AgentProtocol.Delivery delivery : open.orders()) {
            if (!known.contains(delivery.id())) {
                carryOut(delivery);
            }
        }
        known = open.orders().stream().map(AgentProtocol.Delivery::id).collect(Collectors.toSet());
        copyLimit = open.rebuildMiBPerSecond();
    }

    private void carryOut(AgentProtocol.Delivery delivery) {
        if (lastActedOn == null || lastActedOn.position() < delivery.issuedBy().position()) {
            lastActedOn = delivery.issuedBy();
        }
        Order order = delivery.order();
        storage.carryOut(order)
                .ifPresent(outcome -> answers.execute(untilClosed(() -> call(
                        AgentProtocol.RESULTS,
                        new AgentProtocol.Result(
                                delivery.id(), order.volumeId(), order.epoch(), outcome, null, null)))));
    }

    private void takeNotes() {
        RecoveryProtocol.Notes notes = Json.read(
                call(
                        RecoveryProtocol.NOTES,
                        new RecoveryProtocol.Ask(lastActedOn, asked.generation(), asked.position())),
                RecoveryProtocol.Notes.class);
        asked = new RecoveryProtocol.Ask(null, notes.generation(), notes.position());
    }

    private void reportFindings() {
        if (!lost.isEmpty()) {
            for (Finding finding : storage.heldBy(lost)) {
                answers.execute(untilClosed(() -> call(AgentProtocol.FINDINGS, new AgentProtocol.Report(finding))));
            }
        }
    }

    /** Waits out a server that is away or overloaded. */
    private byte[] call(String path, Object body) {
        Wire wire = idle.pollFirst();
        if (wire == null) {
            wire = new Wire(server);
            wires.add(wire);
        }
        try {
            while (!closed) {
                try {
                    Wire.Answer answer = post(wire, path, body);
                    if (!answer.isOverload() && answer.status() < 500) {
                        return answer.status() == 204 ? answer.body() : answer.require(200);
                    }
                } catch (UncheckedIOException e) {
                    wire.close();
                }
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
            throw new CancellationException();
        } finally {
            idle.addFirst(wire);
        }
    }

    private static Wire.Answer post(Wire wire, String path, Object body) {
        return wire.send("POST", path, "application/json", Json.write(body));
    }

    private void repeat(Duration pause, Runnable work) {
        Thread loop = new Thread(
                untilClosed(() -> {
                    // Real nodes are not in step.
                    LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(pause.toNanos() + 1));
                    while (!closed) {
                        work.run();
                        LockSupport.parkNanos(pause.toNanos());
                    }
                }),
                name.value());
        loop.setDaemon(true);
        loops.add(loop);
        loop.start();
    }

    private Runnable untilClosed(Runnable work) {
        return () -> {
            try {
                work.run();
            } catch (RuntimeException e) {
                if (!closed) {
                    throw e;
                }
            }
        };
    }
}
