package dev.holdfast.server.runtime.recovery;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.RecoveryProtocol.Survey;
import dev.holdfast.commands.NodeCommand.DescribeNode;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.recovery.Holding;
import dev.holdfast.sagas.recovery.NodeRecords;
import dev.holdfast.server.support.Secrets;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Asks the nodes what they record. Each plan has a round of its own, so none is made from an old answer. */
@Singleton
public final class NodeSurveys {
    /** A node that has called within this time is waited for. It calls every 2 s, unless its machine is busy. */
    private static final Duration CALLING = Duration.ofSeconds(10);

    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Map<NodeId, Long> calledAtNanos = new HashMap<>();
    private final Map<NodeId, NodeRecords> reports = new HashMap<>();
    private final Set<NodeId> whole = new HashSet<>();
    private final Set<NodeId> asked = new HashSet<>();
    private @Nullable String round;

    /** Notes the call, and returns the round that the node is to answer, if one is open. */
    public synchronized @Nullable String roundFor(NodeId node) {
        calledAtNanos.put(node, System.nanoTime());
        if (round != null) {
            asked.add(node);
        }
        return round;
    }

    public synchronized void put(NodeRef node, Survey part) {
        NodeRecords before = reports.get(node.id());
        List<Holding> volumes = new ArrayList<>(part.offset() == 0 || before == null ? List.of() : before.volumes());
        if (part.round().equals(round) && part.offset() == volumes.size()) {
            volumes.addAll(part.volumes());
            AgentProtocol.Hello hello = part.hello();
            DescribeNode description = new DescribeNode(
                    node.id(), node.name(), hello.version(), hello.zone(), hello.tags(), hello.disks());
            EventId lastActedOn =
                    part.lastActedOn() == null ? null : part.lastActedOn().eventId();
            reports.put(
                    node.id(), new NodeRecords(hello.clusterId(), description, lastActedOn, part.roster(), volumes));
            if (volumes.size() == part.total()) {
                whole.add(node.id());
                notifyAll();
            }
        }
    }

    /** Waits for every node that is calling, and returns the whole answers by name. */
    synchronized List<NodeRecords> take() {
        round = Secrets.create();
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        try {
            while (awaitsAnyone() && System.nanoTime() - deadline < 0) {
                wait(100);
            }
            return whole.stream()
                    .map(reports::get)
                    .map(Objects::requireNonNull)
                    .sorted(Comparator.comparing(
                            records -> records.node().name().value()))
                    .toList();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        } finally {
            round = null;
            reports.clear();
            whole.clear();
            asked.clear();
        }
    }

    private boolean awaitsAnyone() {
        return calledAtNanos.entrySet().stream()
                .anyMatch(call -> !whole.contains(call.getKey())
                        && (asked.contains(call.getKey()) || System.nanoTime() - call.getValue() < CALLING.toNanos()));
    }
}
