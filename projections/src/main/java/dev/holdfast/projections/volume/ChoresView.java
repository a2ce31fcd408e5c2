package dev.holdfast.projections.volume;

import dev.holdfast.aggregates.volume.state.LayoutFold;
import dev.holdfast.commands.event.BackupEvent;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.ScheduleName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the work on a volume's snapshots is going.
 *
 * @param awaited the long orders that are open
 * @param deletions the running deletions of snapshots
 * @param lastTaken when each schedule last took a snapshot, or that of a good backup, by its name
 * @param failedAt when the last of {@code setbacks} snapshots or deletions in a row failed
 * @param refused the schedules whose last snapshot was refused
 */
public record ChoresView(
        List<Awaited> awaited,
        List<OperationId> deletions,
        Map<String, Instant> lastTaken,
        int setbacks,
        @Nullable Instant failedAt,
        @Nullable List<Refused> refused,
        @Nullable SchedulesView schedules) {
    static final ChoresView NONE =
            new ChoresView(List.of(), List.of(), Map.of(), 0, null, List.of(), SchedulesView.NONE);

    public record Awaited(OrderId id, NodeRef node) {}

    /** {@code since} is the first refusal in a row, and {@code at} the last. */
    public record Refused(ScheduleName schedule, String detail, Instant since, Instant at) {}

    /** Format 3 has neither. */
    public ChoresView {
        refused = Objects.requireNonNullElse(refused, List.of());
        schedules = Objects.requireNonNullElse(schedules, SchedulesView.NONE);
    }

    @Override
    public List<Refused> refused() {
        return Objects.requireNonNull(refused);
    }

    @Override
    public SchedulesView schedules() {
        return Objects.requireNonNull(schedules);
    }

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
                            failedAt,
                            refused,
                            schedules)
                    : this;
        } else if (event instanceof OrderEvent closed) {
            return new ChoresView(
                    awaited.stream()
                            .filter(order -> !order.id().equals(closed.orderId()))
                            .toList(),
                    deletions,
                    lastTaken,
                    setbacks,
                    failedAt,
                    refused,
                    schedules);
        } else if (event instanceof OperationEvent.OperationStarted started
                && started.kind() == OperationKind.DELETE_SNAPSHOT) {
            return new ChoresView(
                    awaited, plus(deletions, started.operationId()), lastTaken, setbacks, failedAt, refused, schedules);
        } else if (event instanceof OperationEvent.OperationEnded ended
                && (ended.kind() == OperationKind.SNAPSHOT || ended.kind() == OperationKind.DELETE_SNAPSHOT)) {
            return ended(ended, logged.time());
        } else if (event instanceof SnapshotEvent.SnapshotTaken taken) {
            Map<String, Instant> next = new TreeMap<>(lastTaken);
            ScheduleName by =
                    layout.find(taken.snapshotId()).map(Snapshot::schedule).orElse(null);
            if (by != null
                    && layout.schedule(by)
                            .filter(schedule -> schedule.target() == null)
                            .isPresent()) {
                next.put(by.value(), logged.time());
            }
            next.keySet()
                    .removeIf(name -> layout.schedule(new ScheduleName(name)).isEmpty());
            return new ChoresView(awaited, deletions, next, 0, null, refusedBut(by), schedules);
        } else if (event instanceof BackupEvent.BackupCompleted done && done.schedule() != null) {
            return backedUp(done, done.schedule(), layout);
        } else if (event instanceof SnapshotEvent.ScheduleSet
                || event instanceof SnapshotEvent.ScheduleRemoved
                || event instanceof SnapshotEvent.SchedulesAssigned
                || event instanceof VolumeEvent.VolumeDeleted) {
            return rescheduled(logged, layout);
        } else if (event instanceof SnapshotEvent.ScheduleRefused refusal
                && layout.schedule(refusal.name()).isPresent()) {
            Instant since = refused().stream()
                    .filter(earlier -> earlier.schedule().equals(refusal.name()))
                    .map(Refused::since)
                    .findFirst()
                    .orElse(logged.time());
            Refused latest = new Refused(refusal.name(), refusal.detail(), since, logged.time());
            return new ChoresView(
                    awaited,
                    deletions,
                    lastTaken,
                    setbacks,
                    failedAt,
                    plus(refusedBut(refusal.name()), latest),
                    schedules);
        }
        return this;
    }

    private ChoresView backedUp(BackupEvent.BackupCompleted done, ScheduleName by, Layout layout) {
        Map<String, Instant> next = new TreeMap<>(lastTaken);
        if (layout.schedule(by)
                .filter(schedule -> done.target().equals(schedule.target()))
                .isPresent()) {
            next.put(by.value(), done.takenAt());
        }
        return new ChoresView(awaited, deletions, next, setbacks, failedAt, refusedBut(by), schedules);
    }

    /** A schedule that gets another target begins anew. */
    private ChoresView rescheduled(Logged logged, Layout before) {
        Layout after = LayoutFold.after(before, logged.event(), logged.time());
        Predicate<ScheduleName> sameTarget = name -> before.schedule(name)
                .map(Schedule::target)
                .equals(after.schedule(name).map(Schedule::target));
        Map<String, Instant> taken = new TreeMap<>(lastTaken);
        taken.keySet().removeIf(name -> !sameTarget.test(new ScheduleName(name)));
        return new ChoresView(
                awaited,
                deletions,
                taken,
                setbacks,
                failedAt,
                refused().stream()
                        .filter(each -> after.schedule(each.schedule()).isPresent() && sameTarget.test(each.schedule()))
                        .toList(),
                logged.event() instanceof VolumeEvent.VolumeDeleted
                        ? SchedulesView.NONE
                        : schedules().on(logged, before.schedules(), after.schedules()));
    }

    /** Deleting what a failed snapshot left is no sign that the next will succeed, so only a snapshot resets the count. */
    private ChoresView ended(OperationEvent.OperationEnded ended, Instant time) {
        List<OperationId> rest =
                deletions.stream().filter(id -> !id.equals(ended.operationId())).toList();
        // A setback also delays deletions, which are what makes room.
        boolean noRoom = ended.reason() != null && ended.reason().code() == Reason.Code.NO_ROOM;
        return ended.state() == OperationState.FAILED && !noRoom
                ? new ChoresView(awaited, rest, lastTaken, setbacks + 1, time, refused, schedules)
                : new ChoresView(awaited, rest, lastTaken, setbacks, failedAt, refused, schedules);
    }

    private List<Refused> refusedBut(@Nullable ScheduleName schedule) {
        return refused().stream()
                .filter(each -> !each.schedule().equals(schedule))
                .toList();
    }

    private static <T> List<T> plus(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
