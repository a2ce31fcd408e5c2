package dev.holdfast.aggregates.cluster.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.ClusterEvent.MaintenanceRequested;
import dev.holdfast.commands.event.ClusterEvent.MaintenanceStarted;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderAnswered;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.RingEvent.RingJoinStarted;
import dev.holdfast.commands.event.RingEvent.RingRecoveryConfirmed;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TypeNames;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A running operation of the cluster.
 *
 * @param lastEvent its newest event, which is the cause of whatever it does next
 * @param step absent until its saga has proposed the first step, or the first of its undoing
 * @param request the event that says what it is to do
 * @param answers what nodes have answered in this step
 * @param verdict how it will end, once it has been abandoned
 */
public record ClusterOperation(
        OperationId id,
        OperationKind kind,
        Actor initiatedBy,
        EventId lastEvent,
        @Nullable Step step,
        Request request,
        List<NodeOrderAnswered> answers,
        @Nullable OperationAbandoned verdict) {
    /** At most one of these is there, as fits the kind. */
    public record Request(
            @Nullable NodeRemovalRequested removal,
            @Nullable RingJoinStarted join,
            @Nullable RingRecoveryConfirmed recovery,
            @Nullable MaintenanceRequested clearance,
            @Nullable MaintenanceStarted maintenance) {}

    static ClusterOperation of(OperationStarted started, Recorded recorded) {
        return new ClusterOperation(
                started.operationId(),
                started.kind(),
                recorded.origin().initiatedBy(),
                recorded.id(),
                null,
                new Request(null, null, null, null, null),
                List.of(),
                null);
    }

    public NodeRemovalRequested removal() {
        return requireNonNull(request.removal());
    }

    public MaintenanceRequested clearance() {
        return requireNonNull(request.clearance());
    }

    /** The node that it removes, gives a seat, or takes into maintenance or through it. */
    public Optional<NodeRef> node() {
        return Optional.ofNullable(request.removal())
                .map(NodeRemovalRequested::node)
                .or(() -> Optional.ofNullable(request.join()).map(RingJoinStarted::node))
                .or(() -> Optional.ofNullable(request.clearance()).map(MaintenanceRequested::node))
                .or(() -> Optional.ofNullable(request.maintenance()).map(MaintenanceStarted::node));
    }

    /** Whether it is a maintenance whose node may go down at any moment, or has yet to return. */
    public boolean allowsDowntime() {
        return kind == OperationKind.MAINTENANCE && step != Step.AWAIT_CATCH_UP && step != Step.AWAIT_REPAIRS;
    }

    /** Whether it is the one operation that may change the ring. */
    public boolean holdsRing() {
        return switch (kind) {
            case JOIN, REPAIR_RING, RECOVER_RING, UNINSTALL -> true;
            case REMOVE_NODE ->
                step != null
                        && step != Step.DRAIN
                        && step != Step.RELEASE_VOLUMES
                        && step != Step.AWAIT_TURN
                        && step != Step.DROP_MEMBER;
            default -> false;
        };
    }

    /** The first failure of this step, with the node that it is from. */
    public Optional<String> failure() {
        return answers.stream()
                .flatMap(answer -> answer.outcome() instanceof NodeOutcome.Failed failed
                        ? Stream.of(answer.node() + ": " + failed.detail())
                        : Stream.empty())
                .findFirst();
    }

    /** The nodes that have done their part of this step. */
    public List<NodeId> confirmed() {
        return answers.stream()
                .filter(answer -> !(answer.outcome() instanceof NodeOutcome.Failed))
                .map(answer -> answer.node().id())
                .toList();
    }

    /** The origin of what it has another aggregate do. */
    public Origin elsewhere() {
        return new Origin(Actor.HOLDFAST, initiatedBy, null, lastEvent);
    }

    /** What a request gets that has to wait for this operation. */
    public Refusal busy() {
        return RefusalCode.CLUSTER_BUSY.because(
                "The cluster is busy with " + TypeNames.spell(kind) + " " + id + ".",
                "Wait for it with 'holdfast operation wait " + id + "', then try again.");
    }

    ClusterOperation on(Recorded recorded) {
        Event event = recorded.event();
        List<NodeOrderAnswered> next =
                event instanceof NodeOrderAnswered answered ? Immutables.plus(answers, answered) : answers;
        return new ClusterOperation(
                id,
                kind,
                initiatedBy,
                recorded.id(),
                stepAfter(event),
                new Request(
                        event instanceof NodeRemovalRequested removal ? removal : request.removal(),
                        event instanceof RingJoinStarted join ? join : request.join(),
                        event instanceof RingRecoveryConfirmed recovery ? recovery : request.recovery(),
                        event instanceof MaintenanceRequested clearance ? clearance : request.clearance(),
                        event instanceof MaintenanceStarted maintenance ? maintenance : request.maintenance()),
                event instanceof StepStarted ? List.of() : next,
                event instanceof OperationAbandoned abandoned ? abandoned : verdict);
    }

    private @Nullable Step stepAfter(Event event) {
        if (event instanceof StepStarted started) {
            return started.step();
        }
        return event instanceof OperationAbandoned ? null : step;
    }
}
