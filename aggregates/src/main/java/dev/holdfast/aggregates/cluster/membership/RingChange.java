package dev.holdfast.aggregates.cluster.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingConfig;
import java.util.List;
import java.util.Optional;

/** The steps that every change of the ring shares: check, record, write, reload, confirm. */
record RingChange(ClusterChange change, OperationId id) {
    Ring ring() {
        return requireNonNull(change.state().ring());
    }

    RingConfig config() {
        return ring().config();
    }

    List<NodeRef> voters() {
        return change.state().members().stream()
                .filter(node -> change.state().votes(node.id()))
                .toList();
    }

    void check(List<NodeRef> nodes) {
        change.step(id, Step.CHECK_RING, nodes, new NodeOrder.CheckRing(config()));
    }

    /** The nodes that have just said that their corosync runs. A change is admitted on this, and not on a view. */
    List<NodeId> seenRunning() {
        return change.work(id).answers().stream()
                .filter(answer -> answer.outcome() instanceof NodeOutcome.RingSeen seen && seen.running())
                .map(answer -> answer.node().id())
                .toList();
    }

    /** The version goes past any that a check found, since someone may have raised it by hand. */
    void record(RingConfig next) {
        long seen = change.work(id).answers().stream()
                .mapToLong(answer -> answer.outcome() instanceof NodeOutcome.RingSeen ring ? ring.configVersion() : 0)
                .max()
                .orElse(0);
        change.emit(id, new RingChanged(next.at(Math.max(seen, config().configVersion()) + 1)));
    }

    void write(List<NodeRef> nodes) {
        change.step(id, Step.WRITE_RING, nodes, new NodeOrder.WriteRing(config()));
    }

    void reload(List<NodeRef> nodes) {
        change.step(id, Step.RELOAD_RING, nodes, new NodeOrder.RunRing(config(), false));
    }

    /** Empty if a quorum runs the new configuration. */
    Optional<String> reloadShortfall() {
        ClusterOperation work = change.work(id);
        Quorum confirmed = config().quorum(work.confirmed());
        return confirmed.quorate() || confirmed.votes() == 0
                ? Optional.empty()
                : Optional.of("Too few voters confirmed the reload: " + confirmed + "."
                        + work.failure().map(detail -> " " + detail).orElse(""));
    }

    void wipe(NodeRef node) {
        change.step(id, Step.WIPE_LEAVER, List.of(node), new NodeOrder.LeaveRing(config()));
    }

    void confirm() {
        change.step(id, Step.CONFIRM_RING, voters(), new NodeOrder.RunRing(config(), true));
    }

    /** Ends an operation short. A check has replaced the orders of voters that have yet to catch up, so those are given again. */
    void giveUp(Reason.Code code, String detail) {
        Reason reason = change.reason(id, code, detail);
        List<NodeRef> silent = change.state().awaited(change.work(id));
        change.cancelOrders(id);
        leaveToCatchUp(silent);
        change.end(id, OperationState.FAILED, reason);
    }

    /** Gives the voters among them an order that outlasts the operation. */
    void leaveToCatchUp(List<NodeRef> silent) {
        voters().stream()
                .filter(silent::contains)
                .forEach(node -> change.order(id, node, new NodeOrder.RunRing(config(), true)));
    }
}
