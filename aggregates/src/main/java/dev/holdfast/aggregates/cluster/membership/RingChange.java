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
import java.util.stream.Stream;

/** What every operation that changes the ring shares: the orders of its steps, and the judging of their answers. */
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

    /** Starts a step. The node that joins or leaves is checked, but is given no file that the others have yet to run. */
    void begin(Step step) {
        ClusterOperation operation = change.operation(id);
        List<NodeRef> subject = operation.node().stream().toList();
        List<NodeRef> others =
                voters().stream().filter(voter -> !subject.contains(voter)).toList();
        List<NodeRef> all =
                Stream.concat(voters().stream(), subject.stream()).distinct().toList();
        RingConfig config = config();
        switch (step) {
            case STAND_DOWN -> change.step(id, step, subject, new NodeOrder.StandDown(config));
            case CHECK_RING -> change.step(id, step, all, new NodeOrder.CheckRing(config));
            case WRITE_RING -> change.step(id, step, others, new NodeOrder.WriteRing(config));
            case RELOAD_RING -> change.step(id, step, others, new NodeOrder.RunRing(config, false));
            case START_VOTER -> change.step(id, step, subject, new NodeOrder.JoinRing(config));
            case WIPE_LEAVER -> change.step(id, step, subject, new NodeOrder.LeaveRing(config));
            case CONFIRM_RING -> change.step(id, step, voters(), new NodeOrder.RunRing(config, true));
            default -> throw new IllegalArgumentException(step + " is no step of a ring");
        }
    }

    /** The nodes that have just said that their corosync runs. A change is admitted on this, and not on a view. */
    List<NodeId> seenRunning() {
        return change.operation(id).answers().stream()
                .filter(answer -> answer.outcome() instanceof NodeOutcome.RingSeen seen && seen.running())
                .map(answer -> answer.node().id())
                .toList();
    }

    /** The version goes past any that a check found, since someone may have raised it by hand. */
    void record(RingConfig next) {
        long seen = change.operation(id).answers().stream()
                .mapToLong(answer -> answer.outcome() instanceof NodeOutcome.RingSeen ring ? ring.configVersion() : 0)
                .max()
                .orElse(0);
        change.emit(id, new RingChanged(next.at(Math.max(seen, config().configVersion()) + 1)));
    }

    /** Empty if a quorum runs the new configuration. */
    Optional<String> reloadShortfall() {
        ClusterOperation operation = change.operation(id);
        Quorum confirmed = config().quorum(operation.confirmed());
        return confirmed.quorate() || confirmed.votes() == 0
                ? Optional.empty()
                : Optional.of("Too few voters confirmed the reload: " + confirmed + "."
                        + operation.failure().map(detail -> " " + detail).orElse(""));
    }

    /** Ends an operation short. A check has replaced the orders of voters that have yet to catch up, so those are given again. */
    void giveUp(Reason.Code code, String detail) {
        Reason reason = change.reason(id, code, detail);
        List<NodeRef> silent = change.state().awaited(change.operation(id));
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
