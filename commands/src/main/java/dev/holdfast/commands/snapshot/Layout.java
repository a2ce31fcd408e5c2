package dev.holdfast.commands.snapshot;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.RecoveryEvent;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.volume.VolumeSpec;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A volume's snapshots, and the rest of what it has beyond one layer of one size. The aggregate and the views share this fold.
 *
 * @param snapshots oldest first
 * @param requestedSizeBytes the size that an expansion has asked for and not reached
 * @param revertId the last revert
 */
public record Layout(
        List<Snapshot> snapshots,
        List<Schedule> schedules,
        @Nullable Size requestedSizeBytes,
        @Nullable OperationId revertId,
        @Nullable VolumeSource source) {
    public static final Layout PLAIN = new Layout(List.of(), List.of(), null, null, null);

    /** The first release whose agents know of layers. */
    public static final Version SINCE = new Version("0.3.0");

    /** Each is a layer that a read may have to pass through, and a file that a rebuild has to fetch. */
    public static final int MAX_SNAPSHOTS = 64;

    public Optional<Snapshot> find(SnapshotId id) {
        return snapshots.stream().filter(snapshot -> snapshot.id().equals(id)).findFirst();
    }

    /** One that is being deleted gives up its name to a newer one. */
    public Optional<Snapshot> find(SnapshotName name) {
        return snapshots.stream()
                .filter(snapshot -> snapshot.name().equals(name))
                .min(Comparator.comparing(snapshot -> snapshot.is(SnapshotState.DELETING)));
    }

    public List<Snapshot> in(SnapshotState state) {
        return snapshots.stream().filter(snapshot -> snapshot.is(state)).toList();
    }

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
    public Layout on(Event event, @Nullable Instant time) {
        if (event instanceof SnapshotEvent about) {
            return onSnapshots(about, time);
        } else if (event instanceof VolumeEvent.CreateRequested create) {
            return new Layout(List.of(), List.of(), null, null, create.from());
        } else if (event instanceof RecoveryEvent.VolumeAdopted adopted) {
            return adopted.volume().layoutOrPlain().withoutUnfinished();
        } else if (event instanceof ExpansionEvent.ExpansionRequested requested) {
            return new Layout(snapshots, schedules, requested.sizeBytes(), revertId, source);
        } else if (event instanceof ExpansionEvent.VolumeExpanded expanded) {
            return new Layout(
                    snapshots,
                    schedules,
                    expanded.sizeBytes().equals(requestedSizeBytes) ? null : requestedSizeBytes,
                    revertId,
                    source);
        } else if (event instanceof ExpansionEvent.ExpansionWithdrawn) {
            return new Layout(snapshots, schedules, null, revertId, source);
        } else if (event instanceof OrderEvent.OrderAnswered answered
                && answered.outcome() instanceof Outcome.Layered layered) {
            return measured(layered.layers());
        }
        return event instanceof VolumeEvent.VolumeDeleted
                ? new Layout(List.of(), List.of(), null, revertId, source)
                : this;
    }

    private Layout onSnapshots(SnapshotEvent event, @Nullable Instant time) {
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
            return with(Stream.concat(snapshots.stream(), Stream.of(fresh)));
        } else if (event instanceof SnapshotEvent.SnapshotTaken taken) {
            return change(taken.snapshotId(), snapshot -> snapshot.taken(taken.sizeBytes(), time));
        } else if (event instanceof SnapshotEvent.SnapshotDeleteRequested doomed) {
            return change(doomed.snapshotId(), Snapshot::deleting);
        } else if (event instanceof SnapshotEvent.SnapshotDeleted deleted) {
            return with(snapshots.stream().filter(snapshot -> !snapshot.id().equals(deleted.snapshotId())));
        } else if (event instanceof SnapshotEvent.VolumeReverted reverted) {
            return new Layout(snapshots, schedules, requestedSizeBytes, reverted.revertId(), source);
        } else if (event instanceof SnapshotEvent.ScheduleSet set) {
            return scheduled(set.schedule().name(), Stream.of(set.schedule()));
        } else if (event instanceof SnapshotEvent.ScheduleRemoved removed) {
            return scheduled(removed.name(), Stream.empty());
        } else if (event instanceof SnapshotEvent.LayoutSalvaged salvaged) {
            Stream<Snapshot> kept =
                    snapshots.stream().filter(snapshot -> salvaged.kept().contains(snapshot.id()));
            return new Layout(
                    Stream.concat(kept, salvaged.leftovers().stream()).toList(),
                    schedules,
                    requestedSizeBytes,
                    salvaged.shape().revertId(),
                    source);
        }
        return this;
    }

    /** A recovery ends all work, so what was being taken or read for some is of no more use. */
    private Layout withoutUnfinished() {
        return with(snapshots.stream()
                .map(snapshot ->
                        snapshot.temporary() || snapshot.is(SnapshotState.CREATING) ? snapshot.deleting() : snapshot));
    }

    private Layout measured(List<Outcome.Layer> layers) {
        Map<SnapshotId, Size> used = new HashMap<>();
        layers.forEach(layer -> used.put(layer.snapshotId(), layer.usedBytes()));
        return with(snapshots.stream()
                .map(snapshot -> Optional.ofNullable(used.get(snapshot.id()))
                        .map(snapshot::using)
                        .orElse(snapshot)));
    }

    private Layout scheduled(ScheduleName name, Stream<Schedule> instead) {
        List<Schedule> next = Stream.concat(
                        schedules.stream().filter(schedule -> !schedule.name().equals(name)), instead)
                .sorted(Comparator.comparing(schedule -> schedule.name().value()))
                .toList();
        return new Layout(snapshots, next, requestedSizeBytes, revertId, source);
    }

    private Layout change(SnapshotId id, UnaryOperator<Snapshot> how) {
        return with(snapshots.stream().map(snapshot -> snapshot.id().equals(id) ? how.apply(snapshot) : snapshot));
    }

    private Layout with(Stream<Snapshot> next) {
        return new Layout(next.toList(), schedules, requestedSizeBytes, revertId, source);
    }
}
