package dev.holdfast.sagas.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.cluster.ClusterRules;
import dev.holdfast.aggregates.cluster.state.Cluster;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.decision.Decision;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.AdmitNode;
import dev.holdfast.commands.ClusterCommand.Advance;
import dev.holdfast.commands.ClusterCommand.FoundCluster;
import dev.holdfast.commands.ClusterCommand.ReportNodeResult;
import dev.holdfast.commands.ClusterCommand.StartUpgrade;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderIssued;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.planning.ClusterView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster without volumes, under its rules and its flows. The test plays the nodes. */
final class Story {
    static final Version OLD = new Version("1.0.0");
    static final Version NEW = new Version("1.1.0");

    final Ids ids = new Ids(new Random(1));
    final List<NodeRef> nodes = new ArrayList<>();
    final List<Event> log = new ArrayList<>();
    private final ClusterRules rules = new ClusterRules();
    private Cluster cluster = rules.initial();

    Story(int members) {
        send(new FoundCluster(ClusterId.next(ids), Settings.DEFAULTS));
        for (int i = 1; i <= members; i++) {
            nodes.add(new NodeRef(NodeId.next(ids), new NodeName("node-" + i)));
            send(new AdmitNode(nodes.get(i - 1)));
        }
    }

    ClusterState state() {
        return cluster.state();
    }

    List<NodeId> up(int... indexes) {
        return IntStream.of(indexes).mapToObj(index -> nodes.get(index).id()).toList();
    }

    Reply send(ClusterCommand command) {
        Decision decision =
                rules.decide(cluster, command, new Request(Origin.of(new Actor("admin")), null, ids, Sagas.FLOWS));
        for (Recorded recorded : decision.events()) {
            cluster = rules.evolve(cluster, recorded);
            log.add(recorded.event());
        }
        return decision.reply();
    }

    /** With its first step. */
    OperationId start(ClusterCommand command) {
        OperationId id = ((Reply.Accepted) send(command)).operationId();
        beginIfDue(id, nodes.stream().map(NodeRef::id).toList());
        return id;
    }

    /** What the operation's flow proposes to the cluster while just these nodes are up. */
    List<ClusterCommand> proposals(OperationId id, List<NodeId> up) {
        Ring ring = state().ring();
        NodeReport report = ring == null
                ? null
                : new NodeReport(
                        new RingReport(
                                List.of("b"),
                                null,
                                null,
                                new RingReport.Running(
                                        new RingReport.Configured(ring.config(), false),
                                        0,
                                        0,
                                        true,
                                        ring.config().seats().stream()
                                                .filter(seat -> up.stream().anyMatch(seat::heldBy))
                                                .map(RingSeat::ringId)
                                                .toList()),
                                null),
                        null);
        ClusterSnapshot snapshot = new ClusterSnapshot(
                state(),
                new ClusterView(Instant.EPOCH, Settings.DEFAULTS, List.of(), List.of()),
                Instant.EPOCH,
                state().members().stream()
                        .map(node -> new ClusterSnapshot.NodeStatus(
                                node,
                                NEW.value(),
                                up.contains(node.id()),
                                new NodeStanding(true, null, null, false),
                                report))
                        .toList(),
                List.of(),
                List.of(),
                List.of(),
                Map.of());
        return Sagas.watch(snapshot).moves().stream()
                .flatMap(move -> move.commands().stream())
                .filter(command -> command instanceof Advance advance
                        && advance.operationId().equals(id))
                .map(ClusterCommand.class::cast)
                .toList();
    }

    private void beginIfDue(OperationId id, List<NodeId> up) {
        if (state().operation(id).filter(operation -> operation.step() == null).isPresent()) {
            proposals(id, up).forEach(this::send);
        }
    }

    Refusal refusalOf(ClusterCommand command) {
        return ((Reply.Refused) send(command)).refusal();
    }

    OperationId upgrade() {
        return start(new StartUpgrade(new UpgradePlan(
                NEW,
                UpgradePlan.Strategy.IN_PLACE,
                nodes.stream().map(node -> new UpgradePlan.Entry(node, OLD)).toList(),
                List.of(),
                60)));
    }

    /** Has the nodes that are up do their part of the step, and ends it. */
    void step(OperationId id, List<NodeId> up) {
        answer(up);
        proposals(id, up).forEach(this::send);
    }

    void answer(List<NodeId> up) {
        state().orders().stream()
                .map(ClusterState.OpenOrder::issued)
                .filter(order -> up.contains(order.node().id()))
                .forEach(order ->
                        send(new ReportNodeResult(order.node().id(), order.orderId(), new NodeOutcome.Done())));
    }

    void finish(OperationId id, List<NodeId> up) {
        for (int steps = 0; steps < 100 && state().operation(id).isPresent(); steps++) {
            step(id, up);
        }
        assertThat(state().operation(id)).isEmpty();
    }

    List<String> switches() {
        return log.stream()
                .flatMap(event -> event instanceof NodeOrderIssued issued
                                && issued.order() instanceof NodeOrder.SwitchRelease order
                        ? Stream.of(issued.node() + " to " + order.version())
                        : Stream.empty())
                .toList();
    }
}
