package dev.holdfast.projections.operation;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent.MaintenanceRequested;
import dev.holdfast.commands.event.ClusterEvent.MaintenanceStarted;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeOrderEvent;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderIssued;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepOverdue;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.ReplicaEvent.RejoinStarted;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ResyncStarted;
import dev.holdfast.commands.event.RingEvent.RingJoinStarted;
import dev.holdfast.commands.event.TransferEvent;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operation, its steps, and the orders that it has open. {@code position} is that of its first event. */
public record OperationView(
        Header header,
        @Nullable ReplicaId replicaId,
        OperationState state,
        @Nullable Reason reason,
        List<StepView> steps,
        List<Awaited> awaited,
        @Nullable Instant endedAt,
        @Nullable Transfer transfer) {
    /** Where the client of an import or an export writes or reads. */
    public record Transfer(
            Endpoint endpoint, Size sizeBytes, @Nullable String digest) {}

    /** What it is, and who asked for it. */
    public record Header(
            OperationId id,
            long position,
            OperationKind kind,
            AggregateType targetType,
            String targetId,
            String target,
            Actor actor,
            @Nullable String note,
            Instant startedAt) {}

    public record StepView(
            Step step,
            StepState state,
            Instant startedAt,
            @Nullable Instant endedAt) {}

    /** How a step stands. An overdue one stays so when the operation goes on without the silent node. */
    public enum StepState {
        RUNNING,
        FINISHED,
        OVERDUE,
        ABANDONED
    }

    public record Awaited(OrderId id, NodeName node, String order) {}

    public static OperationView fold(@Nullable OperationView view, Logged logged) {
        if (view != null) {
            return view.on(logged.event(), logged.time());
        }
        OperationStarted started = (OperationStarted) logged.event();
        Recorded recorded = logged.recorded();
        Header header = new Header(
                started.operationId(),
                logged.position(),
                started.kind(),
                logged.aggregateType(),
                logged.aggregateId(),
                Objects.requireNonNullElse(recorded.subject(), logged.aggregateId()),
                recorded.origin().initiatedBy(),
                started.note(),
                logged.time());
        return new OperationView(header, null, OperationState.RUNNING, null, List.of(), List.of(), null, null);
    }

    /** Whether the event is one of its operation's own. What a volume's operation reserves on a node is not. */
    public static boolean follows(Logged logged) {
        return logged.aggregateType() == AggregateType.VOLUME
                || logged.aggregateType() == AggregateType.CLUSTER
                || logged.aggregateType() == AggregateType.BACKUP_TARGET
                || logged.event() instanceof OperationEvent;
    }

    public boolean hasEnded() {
        return state != OperationState.RUNNING;
    }

    /** What has to happen before the operation can go on, in words. */
    public Optional<String> waitingOn() {
        if (hasEnded()) {
            return Optional.empty();
        }
        if (!awaited.isEmpty()) {
            return Optional.of(awaited.stream()
                    .map(order -> order.order() + " on " + order.node())
                    .collect(Collectors.joining(", ")));
        }
        return steps.stream().filter(step -> step.endedAt() == null).findAny().map(step -> switch (step.step()) {
            case AWAIT_VOLUME -> "its turn, after the volume's other work and any resync that it needs";
            case AWAIT_CLIENT -> "its client to finish the transfer";
            case AWAIT_EARLIER_BACKUPS -> "the volume's earlier backups to the same target";
            case AWAIT_FOLLOW -> "the standby to follow the newest backup";
            case AWAIT_CLONE -> "the clone to be filled";
            case AWAIT_SOURCE -> "the original to serve the snapshot";
            case AWAIT_DETACH -> "the volume to detach";
            case FENCE_TARGET -> "the engine that held the target to be stopped or replaced";
            case AWAIT_ENGINE -> "the volume to be reconfigured";
            case SCRUB -> "its turn, after the volume's repairs, exports and other work";
            default -> "the step " + TypeNames.spell(step.step());
        });
    }

    private OperationView on(Event event, Instant time) {
        OperationState nextState = event instanceof OperationEnded ended ? ended.state() : state;
        Reason nextReason = reason;
        if (event instanceof OperationEnded ended) {
            nextReason = ended.reason();
        } else if (event instanceof OperationAbandoned abandoned) {
            nextReason = abandoned.reason();
        }
        return new OperationView(
                headerAfter(event),
                replicaAfter(event),
                nextState,
                nextReason,
                stepsAfter(event, time),
                awaitedAfter(event),
                event instanceof OperationEnded ? time : endedAt,
                transferAfter(event));
    }

    private @Nullable Transfer transferAfter(Event event) {
        if (event instanceof TransferEvent.TransferServed served && served.cloneId() == null) {
            ContentDigest digest = served.digest();
            return new Transfer(served.endpoint(), served.sizeBytes(), digest == null ? null : digest.value());
        }
        return event instanceof TransferEvent.TransferFinished
                        || event instanceof OperationAbandoned
                        || event instanceof OperationEnded
                ? null
                : transfer;
    }

    /** An operation of the cluster that is about one node has that node as its target. */
    private Header headerAfter(Event event) {
        NodeRef node = nodeOf(event);
        return node == null
                ? header
                : new Header(
                        header.id(),
                        header.position(),
                        header.kind(),
                        header.targetType(),
                        node.id().value(),
                        header.target(),
                        header.actor(),
                        header.note(),
                        header.startedAt());
    }

    private static @Nullable NodeRef nodeOf(Event event) {
        if (event instanceof NodeRemovalRequested removal) {
            return removal.node();
        } else if (event instanceof MaintenanceRequested requested) {
            return requested.node();
        } else if (event instanceof MaintenanceStarted started) {
            return started.node();
        }
        return event instanceof RingJoinStarted join ? join.node() : null;
    }

    private @Nullable ReplicaId replicaAfter(Event event) {
        if (event instanceof RebuildStarted started) {
            return started.target().replicaId();
        } else if (event instanceof RejoinStarted started) {
            return started.replicaId();
        } else if (event instanceof ResyncStarted started) {
            return started.replicaId();
        }
        return event instanceof RemovalRequested removal ? removal.replicaId() : replicaId;
    }

    private List<StepView> stepsAfter(Event event, Instant time) {
        if (event instanceof StepStarted started) {
            return Stream.concat(
                            close(StepState.ABANDONED, time).stream(),
                            Stream.of(new StepView(started.step(), StepState.RUNNING, time, null)))
                    .toList();
        } else if (event instanceof StepOverdue) {
            return close(StepState.OVERDUE, null);
        } else if (event instanceof StepFinished) {
            return close(StepState.FINISHED, time);
        }
        return event instanceof OperationAbandoned || event instanceof OperationEnded
                ? close(StepState.ABANDONED, time)
                : steps;
    }

    private List<StepView> close(StepState as, @Nullable Instant time) {
        return steps.stream()
                .map(step -> step.endedAt() != null
                        ? step
                        : new StepView(
                                step.step(),
                                step.state() == StepState.OVERDUE ? StepState.OVERDUE : as,
                                step.startedAt(),
                                time))
                .toList();
    }

    private List<Awaited> awaitedAfter(Event event) {
        if (event instanceof OrderIssued issued && !(issued.order() instanceof Order.StopServing)) {
            Awaited order = new Awaited(
                    issued.orderId(),
                    issued.node().name(),
                    TypeNames.named(issued.order().getClass()).value());
            return Stream.concat(awaited.stream(), Stream.of(order)).toList();
        }
        if (event instanceof NodeOrderIssued issued) {
            return Stream.concat(
                            awaited.stream(),
                            Stream.of(new Awaited(
                                    issued.orderId(),
                                    issued.node().name(),
                                    TypeNames.named(issued.order().getClass()).value())))
                    .toList();
        }
        OrderId closed = event instanceof OrderEvent order
                ? order.orderId()
                : event instanceof NodeOrderEvent order ? order.orderId() : null;
        return closed == null
                ? awaited
                : awaited.stream().filter(order -> !order.id().equals(closed)).toList();
    }
}
