package dev.holdfast.aggregates.cluster.operation;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.decision.Flows;
import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeOrderEvent;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderCancelled;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderIssued;
import dev.holdfast.commands.event.OperationEvent.CancelRequested;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Epoch;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One decision of the cluster in the making. Each event is applied as it is recorded, and is caused by its operation's last. */
public final class ClusterChange {
    private final Recorder recorder;
    private ClusterState state;

    public ClusterChange(ClusterState state, Recorder recorder) {
        this.state = state;
        this.recorder = recorder;
    }

    public ClusterState state() {
        return state;
    }

    public ClusterOperation operation(OperationId id) {
        return state.operation(id).orElseThrow();
    }

    public @Nullable String note() {
        return recorder.request().note();
    }

    /** Starts the operation that the command asked for. */
    public OperationId start(OperationKind kind, @Nullable NodeRef subject) {
        Origin origin = recorder.request().origin();
        return start(kind, subject, origin.initiatedBy(), origin.causedBy());
    }

    /** Starts an operation as a consequence of another. */
    public OperationId spawn(OperationId parent, OperationKind kind, @Nullable NodeRef subject) {
        ClusterOperation cause = operation(parent);
        return start(kind, subject, cause.initiatedBy(), cause.lastEvent());
    }

    /** An operation that is over with these events. */
    public Reply atOnce(OperationKind kind, List<? extends Event> events) {
        OperationId id = start(kind, null);
        events.forEach(event -> emit(id, event));
        succeed(id);
        return new Reply.Accepted(id);
    }

    /** Records an event that belongs to no operation. */
    public void emit(@Nullable NodeRef subject, Event event) {
        add(subject, recorder.request().origin(), event);
    }

    public void emit(OperationId id, Event event) {
        emit(id, operation(id).node().orElse(null), event);
    }

    public void emit(OperationId id, @Nullable NodeRef subject, Event event) {
        ClusterOperation operation = operation(id);
        add(subject, new Origin(actor(), operation.initiatedBy(), id, operation.lastEvent()), event);
    }

    /** Finishes the step under way, giving up on its open orders, and starts the next. */
    public void step(OperationId id, Step step) {
        finishStep(id);
        cancelOrders(id);
        emit(id, new StepStarted(id, step, Epoch.FIRST));
    }

    /** Starts a step that is the same order to each of the nodes. */
    public void step(OperationId id, Step step, List<NodeRef> nodes, NodeOrder order) {
        step(id, step);
        nodes.forEach(node -> order(id, node, order));
    }

    /** The order takes the place of the node's open one of the same family. */
    public void order(OperationId id, NodeRef node, NodeOrder order) {
        cancelOrders(open -> open.issued().node().equals(node)
                && (open.issued().order() instanceof NodeOrder.OnRing) == (order instanceof NodeOrder.OnRing));
        emit(id, node, new NodeOrderIssued(OrderId.next(recorder.request().ids()), node, order));
    }

    public void cancelOrders(OperationId id) {
        cancelOrders(open -> id.equals(open.origin().operationId()));
    }

    public void cancelOrders(Predicate<ClusterState.OpenOrder> which) {
        state.orders().stream()
                .filter(which)
                .forEach(
                        open -> close(open, new NodeOrderCancelled(open.issued().orderId())));
    }

    public void close(ClusterState.OpenOrder open, NodeOrderEvent event) {
        add(
                open.issued().node(),
                new Origin(actor(), open.origin().initiatedBy(), open.origin().operationId(), open.eventId()),
                event);
    }

    /** A reason that names the operation's last event. */
    public Reason reason(OperationId id, Reason.Code code, String detail) {
        return new Reason(code, detail, operation(id).lastEvent());
    }

    public void succeed(OperationId id) {
        finishStep(id);
        end(id, OperationState.SUCCEEDED, null);
    }

    public void fail(OperationId id, Reason.Code code, String detail) {
        end(id, OperationState.FAILED, reason(id, code, detail));
    }

    public void cancel(OperationId id, OperationState how) {
        emit(id, new CancelRequested(id, note()));
        end(id, how, reason(id, Reason.Code.CANCELLED, "It was cancelled."));
    }

    /** Ends the operation with its verdict if it was abandoned, and otherwise as a success. */
    public void conclude(OperationId id) {
        OperationAbandoned verdict = operation(id).verdict();
        if (verdict == null) {
            succeed(id);
        } else {
            end(id, verdict.state(), verdict.reason());
        }
    }

    /** Its open orders stay open. */
    public void end(OperationId id, OperationState how, @Nullable Reason reason) {
        emit(id, new OperationEnded(id, operation(id).kind(), how, reason));
    }

    /** Discards the decision if a saga has proposed it on a view that no longer holds. The saga then looks again. */
    public void require(boolean stillTrue) {
        if (!stillTrue) {
            throw RefusalCode.CLUSTER_BUSY.exception("The cluster has moved on.", "The operation is looked at again.");
        }
    }

    Flows flows() {
        return recorder.request().flows();
    }

    private void finishStep(OperationId id) {
        Step step = operation(id).step();
        if (step != null) {
            emit(id, new StepFinished(id, step));
        }
    }

    private OperationId start(
            OperationKind kind, @Nullable NodeRef subject, Actor initiatedBy, @Nullable EventId cause) {
        OperationId id = OperationId.next(recorder.request().ids());
        add(subject, new Origin(actor(), initiatedBy, id, cause), new OperationStarted(id, kind, note()));
        return id;
    }

    private Actor actor() {
        return recorder.request().origin().actor();
    }

    private void add(@Nullable NodeRef subject, Origin origin, Event event) {
        state = state.on(recorder.add(subject == null ? null : subject.name().value(), origin, event));
    }
}
