package dev.holdfast.server.http.agent;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.NodeProtocol;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.http.overload.AdmissionControl;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.EventTail;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.recovery.NodeLogCheck;
import dev.holdfast.server.runtime.recovery.VolumeRecoveryRecords;
import dev.holdfast.server.views.ViewReader;
import dev.holdfast.server.views.ViewSubscriptions;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Hands agents their open orders, holding the answer back until there is something new. */
@Singleton
record OrderPolls(
        ViewReader views,
        ViewSubscriptions subscriptions,
        EventLog log,
        RecoveryState recoveryState,
        NodeLogCheck logCheck,
        VolumeRecoveryRecords volumeRecords,
        CommandSender commands,
        EventTail tail) {

    private void requireLogHolds(NodeRef node, AgentProtocol.@Nullable LogMark mark) {
        if (mark != null && !log.holds(mark.position(), mark.eventId())) {
            logCheck.judge(node, mark);
            throw RefusalCode.LOG_BEHIND.exception(
                    node + " has acted on event " + mark.eventId() + " at position " + mark.position()
                            + ", which this log lacks. It gets no orders from a log older than its disks.",
                    "Restore the newest copy of the database, or go on with 'holdfast recover'.");
        }
    }

    CompletionStage<AgentProtocol.Orders> await(NodeRef node, AgentProtocol.Poll poll) {
        requireLogHolds(node, poll.lastActedOn());
        failUnreadable(node, poll);
        Set<OrderId> known = Set.copyOf(poll.known());
        Duration timeout = Duration.ofSeconds(Math.min(poll.waitSeconds(), AgentProtocol.MAX_WAIT_SECONDS));
        return AdmissionControl.longPoll(
                        subscriptions.orders(),
                        node.id(),
                        timeout,
                        () -> views.peek(current -> open(current, node.id(), known)),
                        open -> open.rebuildMiBPerSecond() != poll.rebuildMiBPerSecond()
                                || open.orders().stream().anyMatch(order -> !known.contains(order.id())))
                .thenApply(open -> new AgentProtocol.Orders(
                        open.orders().stream()
                                .filter(delivery -> poll.reads(delivery.order()))
                                .toList(),
                        open.rebuildMiBPerSecond()));
    }

    /** During an upgrade. One such order would keep the agent from reading any other. */
    private void failUnreadable(NodeRef node, AgentProtocol.Poll poll) {
        List<OpenOrderView> open =
                poll.format() == null ? views.peek(current -> current.openOrders(node.id())) : List.of();
        for (OpenOrderView each : open) {
            if (!poll.reads(each.order())) {
                Outcome failure = Outcome.Failed.because(FailureCode.ERROR, "Its agent has to be upgraded first.");
                commands.send(
                        new ReportResult(
                                each.order().volumeId(),
                                node.id(),
                                each.id(),
                                each.order().epoch(),
                                failure),
                        Origin.of(Actor.HOLDFAST));
            }
        }
    }

    private AgentProtocol.Orders open(Views current, NodeId node, Set<OrderId> known) {
        ClusterSummary cluster = views.peekCluster().orElseThrow();
        List<AgentProtocol.Delivery> orders = current.openOrders(node).stream()
                // A recovery cancels no order of a target, since that is safe from any log.
                .filter(open -> open.order() instanceof Order.OfTarget
                        ? !recoveryState.isHeld()
                        : recoveryState.mayOrder(open.position()))
                .map(open -> new AgentProtocol.Delivery(
                        open.id(),
                        cluster.id(),
                        node,
                        new AgentProtocol.LogMark(open.position(), open.eventId()),
                        open.order(),
                        known.contains(open.id()) || open.order() instanceof Order.OfTarget
                                ? null
                                : volumeRecords.of(open.order().volumeId(), open.position()),
                        known.contains(open.id()) ? null : operationOf(open)))
                .toList();
        return new AgentProtocol.Orders(orders, cluster.settings().rebuildMiBPerSecond());
    }

    private @Nullable OperationId operationOf(OpenOrderView open) {
        Optional<Logged> issued = tail.logged(open.position());
        return issued.isPresent() ? issued.get().recorded().origin().operationId() : log.operationOf(open.eventId());
    }

    /** It also answers when an order has gone, so that the agent stops working on it. */
    CompletionStage<NodeProtocol.Orders> await(NodeRef node, NodeProtocol.Poll poll) {
        requireLogHolds(node, poll.lastActedOn());
        return AdmissionControl.longPoll(
                subscriptions.nodeOrders(),
                node.id(),
                Duration.ofSeconds(Math.min(poll.waitSeconds(), AgentProtocol.MAX_WAIT_SECONDS)),
                () -> open(node),
                open -> !open.orders().stream()
                        .map(NodeProtocol.Delivery::id)
                        .collect(Collectors.toSet())
                        .equals(Set.copyOf(poll.known())));
    }

    /** An order is given only from views that are current, since one that has been overtaken may stop a daemon. */
    private NodeProtocol.Orders open(NodeRef node) {
        ClusterSummary cluster = views.read(Views::cluster).orElseThrow();
        return new NodeProtocol.Orders(cluster.state().orders().stream()
                .filter(open -> open.issued().node().equals(node))
                .map(open -> new NodeProtocol.Delivery(
                        open.issued().orderId(),
                        cluster.id(),
                        node.id(),
                        new AgentProtocol.LogMark(
                                log.find(open.eventId()).orElseThrow().position(), open.eventId()),
                        open.issued().order(),
                        log.operationOf(open.eventId())))
                .toList());
    }
}
