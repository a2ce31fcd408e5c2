package dev.holdfast.projections.volume;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Snapshot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the work on a volume's snapshots is going.
 *
 * @param awaited the long orders that are open
 * @param deletions the running deletions of snapshots
 * @param lastTaken when each schedule last took a snapshot, by its name
 * @param failedAt when the last of {@code setbacks} snapshots or deletions in a row failed
 */
public record ChoresView(
        List<Awaited> awaited,
        List<OperationId> deletions,
        Map<String, Instant> lastTaken,
        int setbacks,
        @Nullable Instant failedAt) {
    static final ChoresView NONE = new ChoresView(List.of(), List.of(), Map.of(), 0, null);

    public record Awaited(OrderId id, NodeRef node) {}

    /** {@code layout} is the one before the event. */
    ChoresView on(Logged logged, Layout layout) {
        Event event = logged.event();
        if (event instanceof OrderEvent.OrderIssued issued) {
            return issued.order() instanceof Order.Lengthy
                    ? new ChoresView(
                            plus(awaited, new Awaited(issued.orderId(), issued.node())),
                            deletions,
                            lastTaken,
                            setbacks,
                            failedAt)
                    : this;
        } else if (event instanceof OrderEvent closed) {
            return new ChoresView(
                    awaited.stream()
                            .filter(order -> !order.id().equals(closed.orderId()))
                            .toList(),
                    deletions,
                    lastTaken,
                    setbacks,
                    failedAt);
        } else if (event instanceof OperationEvent.OperationStarted started
                && started.kind() == OperationKind.DELETE_SNAPSHOT) {
            return new ChoresView(awaited, plus(deletions, started.operationId()), lastTaken, setbacks, failedAt);
        } else if (event instanceof OperationEvent.OperationEnded ended
                && (ended.kind() == OperationKind.SNAPSHOT || ended.kind() == OperationKind.DELETE_SNAPSHOT)) {
            return ended(ended, logged.time());
        } else if (event instanceof SnapshotEvent.SnapshotTaken taken) {
            Map<String, Instant> next = new TreeMap<>(lastTaken);
            layout.find(taken.snapshotId())
                    .map(Snapshot::schedule)
                    .ifPresent(schedule -> next.put(schedule.value(), logged.time()));
            next.keySet()
                    .retainAll(layout.schedules().stream()
                            .map(schedule -> schedule.name().value())
                            .toList());
            return new ChoresView(awaited, deletions, next, 0, null);
        }
        return this;
    }

    /** Deleting what a failed snapshot left is no sign that the next will succeed, so only a snapshot resets the count. */
    private ChoresView ended(OperationEvent.OperationEnded ended, Instant time) {
        List<OperationId> rest =
                deletions.stream().filter(id -> !id.equals(ended.operationId())).toList();
        return ended.state() == OperationState.FAILED
                ? new ChoresView(awaited, rest, lastTaken, setbacks + 1, time)
                : new ChoresView(awaited, rest, lastTaken, setbacks, failedAt);
    }

    private static <T> List<T> plus(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
