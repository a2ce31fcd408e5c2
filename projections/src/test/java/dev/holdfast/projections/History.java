package dev.holdfast.projections;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.volume.Placement;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.function.BiFunction;

/** Folds events into one view, as if one were logged each second. */
public final class History<V> {
    public static final Ids IDS = new Ids(new SplittableRandom(1));

    private final BiFunction<V, Logged, V> fold;
    private OperationId operation = OperationId.next(IDS);
    private long position;
    private V view;

    public History(BiFunction<V, Logged, V> fold) {
        this.fold = fold;
    }

    public static NodeRef node(String name) {
        return new NodeRef(NodeId.next(IDS), new NodeName(name));
    }

    public static Placement placement(String node) {
        return new Placement(ReplicaId.next(IDS), node(node), DiskId.next(IDS));
    }

    public V then(Event... events) {
        for (Event event : events) {
            position++;
            Origin origin = new Origin(Actor.HOLDFAST, new Actor("admin"), operation, null);
            Recorded recorded = new Recorded(EventId.next(IDS), "data", origin, event);
            view = fold.apply(view, new Logged(position, now(), AggregateType.VOLUME, "id", position - 1, recorded));
        }
        return view;
    }

    /** The events that follow belong to this operation. */
    public OperationId start(OperationKind kind) {
        operation = OperationId.next(IDS);
        then(new OperationStarted(operation, kind, null));
        return operation;
    }

    public V view() {
        return view;
    }

    /** The time of the last event. */
    public Instant now() {
        return Instant.ofEpochSecond(position);
    }
}
