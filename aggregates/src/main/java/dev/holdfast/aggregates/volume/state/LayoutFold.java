package dev.holdfast.aggregates.volume.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.event.BackupEvent;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.RecoveryEvent;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeSpec;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How events change a volume's {@link Layout}. The aggregate and the views share this fold. */
public final class LayoutFold {
    private LayoutFold() {}

    /** The volume's size after the event. */
    public static VolumeSpec resize(VolumeSpec spec, Event event) {
        if (event instanceof ExpansionEvent.VolumeExpanded expanded) {
            return spec.withSize(expanded.sizeBytes());
        }
        return event instanceof SnapshotEvent.LayoutSalvaged salvaged
                ? spec.withSize(salvaged.shape().sizeBytes())
                : spec;
    }

    /** {@code time} is absent in the aggregate, which has no clock. */
    public static Layout after(Layout layout, Event event, @Nullable Instant time) {
        if (event instanceof SnapshotEvent about) {
            return onSnapshots(layout, about, time);
        } else if (event instanceof BackupEvent.BackupFollowed followed) {
            return holding(layout, new Standby(followed.point(), true), followed.revertId());
        } else if (event instanceof BackupEvent.StandbyPromoted) {
            return holding(layout, null, layout.revertId());
        } else if (event instanceof VolumeEvent.VolumeSalvaged) {
            return layout.standby()
                    .map(held -> holding(layout, new Standby(held.point(), false), layout.revertId()))
                    .orElse(layout);
        } else if (event instanceof VolumeEvent.CreateRequested create) {
            return new Layout(List.of(), List.of(), null, null, create.from());
        } else if (event instanceof RecoveryEvent.VolumeAdopted adopted) {
            return withoutUnfinished(adopted.volume().layoutOrPlain());
        } else if (event instanceof ExpansionEvent.ExpansionRequested requested) {
            return requesting(layout, requested.sizeBytes());
        } else if (event instanceof ExpansionEvent.VolumeExpanded expanded) {
            return expanded.sizeBytes().equals(layout.requestedSizeBytes()) ? requesting(layout, null) : layout;
        } else if (event instanceof ExpansionEvent.ExpansionWithdrawn) {
            return requesting(layout, null);
        } else if (event instanceof OrderEvent.OrderAnswered answered
                && answered.outcome() instanceof Outcome.Layered layered) {
            return measured(layout, layered.layers());
        }
        return event instanceof VolumeEvent.VolumeDeleted
                ? new Layout(List.of(), List.of(), null, layout.revertId(), layout.source())
                : layout;
    }

    private static Layout onSnapshots(Layout layout, SnapshotEvent event, @Nullable Instant time) {
        if (event instanceof SnapshotEvent.SnapshotRequested requested) {
            Snapshot fresh = new Snapshot(
                    requested.snapshotId(),
                    requested.name(),
                    SnapshotState.CREATING,
                    requested.schedule(),
                    requested.temporary(),
                    null,
                    null,
                    null);
            return with(layout, Stream.concat(layout.snapshots().stream(), Stream.of(fresh)));
        } else if (event instanceof SnapshotEvent.SnapshotTaken taken) {
            return change(layout, taken.snapshotId(), snapshot -> snapshot.taken(taken.sizeBytes(), time));
        } else if (event instanceof SnapshotEvent.SnapshotDeleteRequested doomed) {
            return change(layout, doomed.snapshotId(), Snapshot::deleting);
        } else if (event instanceof SnapshotEvent.SnapshotDeleted deleted) {
            return with(
                    layout,
                    layout.snapshots().stream()
                            .filter(snapshot -> !snapshot.id().equals(deleted.snapshotId())));
        } else if (event instanceof SnapshotEvent.VolumeReverted reverted) {
            return new Layout(
                    layout.snapshots(),
                    layout.schedules(),
                    layout.requestedSizeBytes(),
                    reverted.revertId(),
                    layout.source());
        } else if (event instanceof SnapshotEvent.ScheduleSet set) {
            return scheduled(layout, old -> old.name().equals(set.schedule().name()), List.of(set.schedule()));
        } else if (event instanceof SnapshotEvent.ScheduleRemoved removed) {
            return scheduled(layout, old -> old.name().equals(removed.name()), List.of());
        } else if (event instanceof SnapshotEvent.SchedulesAssigned assigned) {
            return scheduled(layout, Schedule::ofCluster, assigned.schedules());
        } else if (event instanceof SnapshotEvent.LayoutSalvaged salvaged) {
            Stream<Snapshot> kept = layout.snapshots().stream()
                    .filter(snapshot -> salvaged.kept().contains(snapshot.id()));
            return new Layout(
                    Stream.concat(kept, salvaged.leftovers().stream()).toList(),
                    layout.schedules(),
                    layout.requestedSizeBytes(),
                    salvaged.shape().revertId(),
                    layout.source());
        }
        return layout;
    }

    /** A recovery ends all work, so what was being taken or read for some is of no more use. */
    private static Layout withoutUnfinished(Layout layout) {
        return with(
                layout,
                layout.snapshots().stream()
                        .map(snapshot -> snapshot.temporary() || snapshot.is(SnapshotState.CREATING)
                                ? snapshot.deleting()
                                : snapshot));
    }

    private static Layout measured(Layout layout, List<Outcome.Layer> layers) {
        Map<SnapshotId, Size> used = new HashMap<>();
        layers.forEach(layer -> used.put(layer.snapshotId(), layer.usedBytes()));
        return with(
                layout,
                layout.snapshots().stream()
                        .map(snapshot -> Optional.ofNullable(used.get(snapshot.id()))
                                .map(snapshot::using)
                                .orElse(snapshot)));
    }

    private static Layout scheduled(Layout layout, Predicate<Schedule> replaced, List<Schedule> instead) {
        List<Schedule> next = Stream.concat(layout.schedules().stream().filter(replaced.negate()), instead.stream())
                .sorted(Comparator.comparing(schedule -> schedule.name().value()))
                .toList();
        return new Layout(layout.snapshots(), next, layout.requestedSizeBytes(), layout.revertId(), layout.source());
    }

    private static Layout change(Layout layout, SnapshotId id, UnaryOperator<Snapshot> how) {
        return with(
                layout,
                layout.snapshots().stream().map(snapshot -> snapshot.id().equals(id) ? how.apply(snapshot) : snapshot));
    }

    private static Layout holding(Layout layout, @Nullable Standby standby, @Nullable OperationId revertId) {
        return new Layout(
                layout.snapshots(),
                layout.schedules(),
                layout.requestedSizeBytes(),
                revertId,
                requireNonNull(layout.source()).holding(standby));
    }

    private static Layout requesting(Layout layout, @Nullable Size size) {
        return new Layout(layout.snapshots(), layout.schedules(), size, layout.revertId(), layout.source());
    }

    private static Layout with(Layout layout, Stream<Snapshot> next) {
        return new Layout(
                next.toList(), layout.schedules(), layout.requestedSizeBytes(), layout.revertId(), layout.source());
    }
}
