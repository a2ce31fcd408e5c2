package dev.holdfast.aggregates.volume.operation;

import dev.holdfast.aggregates.decision.Flows;
import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OrderEvent.OrderCancelled;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One decision in the making. Each event is applied as it is recorded, so later rules see what earlier ones did.
 *
 * <p>An event belongs to the operation it is recorded for, and is caused by the last <em>lead</em> event before it.
 */
public final class VolumeChange {
    private final Recorder recorder;
    private final Rulebook rulebook;
    private final VolumeName name;
    private Volume volume;
    private Origin origin;
    private String causeType = "another change";

    public VolumeChange(Volume volume, VolumeName name, Recorder recorder, Rulebook rulebook) {
        this.rulebook = rulebook;
        this.volume = volume;
        this.name = name;
        this.recorder = recorder;
        this.origin = recorder.request().origin();
    }

    public Volume volume() {
        return volume;
    }

    public Ids ids() {
        return recorder.request().ids();
    }

    Flows flows() {
        return recorder.request().flows();
    }

    public StepRule ruleFor(Step step) {
        return rulebook.ruleFor(step);
    }

    void undo(Operation operation, Undo undo, Reason reason) {
        rulebook.undo(this, operation, undo, reason);
    }

    /** See {@link Rulebook#stop}. */
    public void stop(Operation operation, Reason reason) {
        rulebook.stop(this, operation, reason);
    }

    /** Records an event for the operation of the last lead event. */
    public void emit(Event event) {
        add(origin.operationId(), event);
    }

    public void emit(@Nullable OperationId operation, Event event) {
        add(operation, event);
    }

    /** Records an event that the following ones are consequences of. */
    public void lead(Event event) {
        follow(add(origin.operationId(), event));
    }

    public void lead(OperationId operation, Event event) {
        follow(add(operation, event));
    }

    /** Makes what follows a consequence of the order. */
    public void inAnswerTo(OpenOrders.Open order) {
        origin = new Origin(
                origin.actor(), order.origin().initiatedBy(), order.origin().operationId(), order.issuedBy());
    }

    /** Makes what follows belong to the operation. */
    public void actFor(Operation operation) {
        origin = new Origin(origin.actor(), operation.initiatedBy(), operation.id(), origin.causedBy());
    }

    /** The caller's reason for the command. */
    @Nullable
    public String note() {
        return recorder.request().note();
    }

    /** Starts the operation that the command asked for. */
    public OperationId start(OperationKind kind) {
        return start(kind, note());
    }

    public OperationId start(OperationKind kind, @Nullable String note) {
        OperationId id = OperationId.next(ids());
        lead(id, new OperationStarted(id, kind, note));
        return id;
    }

    /** Starts an operation as a consequence of the lead event, which stays the cause of what follows. */
    public OperationId spawn(OperationKind kind, @Nullable String note) {
        OperationId id = OperationId.next(ids());
        emit(id, new OperationStarted(id, kind, note));
        return id;
    }

    /** An operation that is over with these events. */
    public Reply atOnce(OperationKind kind, List<? extends Event> events) {
        OperationId id = start(kind);
        events.forEach(this::lead);
        succeed(id);
        return new Reply.Accepted(id);
    }

    /** Empty once it has ended, or no longer goes forward. */
    public Optional<Operation> active(OperationId id) {
        return volume.operations().find(id).filter(Operation::isActive);
    }

    public Operation operation(OperationId id) {
        return volume.operations().find(id).orElseThrow();
    }

    public void succeed(OperationId id) {
        end(id, OperationState.SUCCEEDED, null);
    }

    public void end(OperationId id, OperationState state, @Nullable Reason reason) {
        emit(id, new OperationEnded(id, operation(id).kind(), state, reason));
    }

    /** Ends the operation with its verdict if it was abandoned, and otherwise as a success. */
    void conclude(OperationId id) {
        OperationAbandoned verdict = operation(id).verdict();
        if (verdict == null) {
            succeed(id);
        } else {
            end(id, verdict.state(), verdict.reason());
        }
    }

    /** A reason that names the lead event. */
    public Reason reason(Reason.Code code, String detail) {
        return new Reason(code, detail, origin.causedBy());
    }

    public Reason overtaken() {
        return reason(Reason.Code.OVERTAKEN, "Overtaken by " + causeType + ".");
    }

    public void order(NodeRef node, Order order) {
        emit(new OrderIssued(OrderId.next(ids()), node, order));
    }

    /** Deletes and kills are never cancelled: what they clean up has to go, however the operation ends. */
    public void cancelOrders(Predicate<OpenOrders.Open> which) {
        for (OpenOrders.Open open : volume.orders().all()) {
            if (!(open.order() instanceof Order.ByIdentity) && which.test(open)) {
                add(open.origin().operationId(), new OrderCancelled(open.id()));
            }
        }
    }

    private Recorded add(@Nullable OperationId operation, Event event) {
        Actor initiatedBy =
                volume.operations().find(operation).map(Operation::initiatedBy).orElse(origin.initiatedBy());
        Recorded recorded = recorder.add(
                name.value(), new Origin(origin.actor(), initiatedBy, operation, origin.causedBy()), event);
        volume = volume.on(recorded);
        return recorded;
    }

    private void follow(Recorded lead) {
        origin = new Origin(
                origin.actor(), lead.origin().initiatedBy(), lead.origin().operationId(), lead.id());
        causeType = TypeNames.named(lead.event().getClass()).value();
    }
}
