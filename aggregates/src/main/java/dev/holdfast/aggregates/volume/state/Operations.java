package dev.holdfast.aggregates.volume.state;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.ReplicaEvent.RejoinStarted;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ResyncStarted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A volume's running operations. Finished ones are forgotten. */
public record Operations(Map<OperationId, Operation> byId) {
    static final Operations NONE = new Operations(Map.of());

    public List<Operation> all() {
        return List.copyOf(byId.values());
    }

    public Optional<Operation> find(@Nullable OperationId id) {
        return id == null ? Optional.empty() : Optional.ofNullable(byId.get(id));
    }

    public Optional<Operation> find(Predicate<Operation> test) {
        return byId.values().stream().filter(test).findFirst();
    }

    public Optional<Operation> ofKind(OperationKind kind) {
        return find(operation -> operation.is(kind));
    }

    /** The attach or reconfigure that is bringing up the current epoch's engine. There is at most one. */
    public Optional<Operation> startingEngine() {
        return find(operation -> operation.startsEngine() && operation.isActive());
    }

    /** The rebuild, resync or rejoin that is going forward. There is at most one. */
    public Optional<Operation> activeRepair() {
        return find(operation -> operation.isRepair() && operation.isActive());
    }

    Operations on(Recorded recorded, Epoch epoch, ReplicaSet replicas) {
        Event event = recorded.event();
        if (event instanceof OperationStarted started) {
            return put(new Operation(
                    started.operationId(),
                    started.kind(),
                    recorded.origin().initiatedBy(),
                    epoch,
                    null,
                    Operation.Steps.NONE,
                    null,
                    0,
                    List.of()));
        } else if (event instanceof OperationEnded ended) {
            return new Operations(Immutables.without(byId, ended.operationId()));
        }
        return find(recorded.origin().operationId())
                .map(operation ->
                        subjectOf(event, replicas).map(operation::about).orElseGet(() -> operation.on(event)))
                .map(this::put)
                .orElse(this);
    }

    private static Optional<Placement> subjectOf(Event event, ReplicaSet replicas) {
        if (event instanceof RebuildStarted started) {
            return Optional.of(started.target());
        } else if (event instanceof ResyncStarted started) {
            return Optional.of(replicas.get(started.replicaId()).placement());
        } else if (event instanceof RejoinStarted started) {
            return Optional.of(replicas.get(started.replicaId()).placement());
        } else if (event instanceof RemovalRequested removal) {
            return Optional.of(replicas.get(removal.replicaId()).placement());
        }
        return Optional.empty();
    }

    private Operations put(Operation operation) {
        return new Operations(Immutables.with(byId, operation.id(), operation));
    }

    public Optional<Operation> removalOf(ReplicaId replica) {
        return find(operation -> operation.is(OperationKind.REMOVE_REPLICA) && operation.isAbout(replica));
    }
}
