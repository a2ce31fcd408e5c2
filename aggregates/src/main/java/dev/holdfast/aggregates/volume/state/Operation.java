package dev.holdfast.aggregates.volume.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.BackupEvent;
import dev.holdfast.commands.event.BackupEvent.BackupPlanned;
import dev.holdfast.commands.event.BackupEvent.BackupRequested;
import dev.holdfast.commands.event.BackupEvent.FollowRequested;
import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepOverdue;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.TransferEvent;
import dev.holdfast.commands.event.TransferEvent.ReadRequested;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A running operation.
 *
 * @param epoch the epoch that it was started in; a repair is stale in any other
 * @param replica the replica that a repair or a removal is about
 * @param verdict how it will end, once it has been abandoned
 * @param enginesRequested how many engines it has asked for, which bounds its retries
 * @param facts its own events about snapshots, sizes and transfers
 */
public record Operation(
        OperationId id,
        OperationKind kind,
        Actor initiatedBy,
        Epoch epoch,
        @Nullable Placement replica,
        Steps steps,
        @Nullable OperationAbandoned verdict,
        int enginesRequested,
        List<Event> facts) {

    /** The steps that were started, those that finished, and the one under way. */
    public record Steps(
            Set<Step> taken, Set<Step> finished, @Nullable StepStarted current, boolean overdue) {
        static final Steps NONE = new Steps(Set.of(), Set.of(), null, false);

        Steps on(Event event) {
            if (event instanceof StepStarted started) {
                return new Steps(Immutables.with(taken, started.step()), finished, started, false);
            } else if (event instanceof StepOverdue) {
                return new Steps(taken, finished, current, true);
            } else if (event instanceof StepFinished done) {
                return new Steps(taken, Immutables.with(finished, done.step()), null, false);
            } else if (event instanceof OperationAbandoned) {
                return new Steps(taken, finished, null, false);
            }
            return event instanceof EngineRequested ? NONE : this;
        }

        /** A backup that is planned again repeats the steps that came after the first plan. */
        Steps rewound() {
            Set<Step> before = Set.of(Step.AWAIT_VOLUME, Step.AWAIT_EARLIER_BACKUPS);
            return new Steps(before, before, null, false);
        }
    }

    /** Whether it still goes forward. A rebuild whose target is in sync is past being overtaken, as is a decided expansion or revert. */
    public boolean isActive() {
        return verdict == null
                && !hasFinished(Step.SPLICE)
                && !hasFinished(Step.PREPARE_EXPANSION)
                && !hasFinished(Step.PREPARE_REVERT)
                && !hasFinished(Step.PREPARE_RESTORE);
    }

    public boolean isAbandoned() {
        return verdict != null;
    }

    public boolean is(OperationKind other) {
        return kind == other;
    }

    public boolean isRepair() {
        return is(OperationKind.REBUILD) || is(OperationKind.RESYNC) || is(OperationKind.REJOIN);
    }

    /** Whether it changes the replicas' layers. */
    public boolean reshapes() {
        return is(OperationKind.EXPAND)
                || is(OperationKind.SNAPSHOT)
                || is(OperationKind.DELETE_SNAPSHOT)
                || is(OperationKind.REVERT)
                || is(OperationKind.FOLLOW);
    }

    public boolean readsSnapshot() {
        return is(OperationKind.CLONE) || is(OperationKind.EXPORT) || is(OperationKind.BACKUP);
    }

    /** Whether it has a snapshot that must stay, and without which it cannot go on. */
    public boolean needsSnapshot() {
        return readsSnapshot() || (is(OperationKind.FOLLOW) && isActive());
    }

    public SnapshotId snapshotRead() {
        return last(ReadRequested.class)
                .map(ReadRequested::snapshotId)
                .or(() -> last(BackupRequested.class).map(BackupRequested::snapshotId))
                .orElseGet(() -> fact(FollowRequested.class).snapshotId());
    }

    /** Whether it still waits in the queue, and so is in nobody's way. */
    public boolean isQueued() {
        return (reshapes() || readsSnapshot()) && !hasFinished(Step.AWAIT_VOLUME);
    }

    public <T extends Event> List<T> all(Class<T> type) {
        return facts.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public <T extends Event> Optional<T> last(Class<T> type) {
        return all(type).stream().reduce((earlier, later) -> later);
    }

    public <T extends Event> T fact(Class<T> type) {
        return last(type).orElseThrow();
    }

    public boolean startsEngine() {
        return is(OperationKind.ATTACH) || is(OperationKind.RECONFIGURE);
    }

    public boolean isAbout(ReplicaId other) {
        return replica != null && replica.replicaId().equals(other);
    }

    public Placement subject() {
        return requireNonNull(replica);
    }

    public boolean hasTaken(Step step) {
        return steps.taken().contains(step);
    }

    public boolean hasFinished(Step step) {
        return steps.finished().contains(step);
    }

    public Optional<Step> currentStep() {
        return Optional.ofNullable(steps.current()).map(StepStarted::step);
    }

    public boolean isOverdue() {
        return steps.overdue();
    }

    Operation on(Event event) {
        return new Operation(
                id,
                kind,
                initiatedBy,
                epoch,
                replica,
                event instanceof BackupPlanned && hasFinished(Step.AWAIT_EARLIER_BACKUPS)
                        ? steps.rewound()
                        : steps.on(event),
                event instanceof OperationAbandoned abandoned ? abandoned : verdict,
                event instanceof EngineRequested ? enginesRequested + 1 : enginesRequested,
                factsAfter(event));
    }

    /** A renewal counts for one lease, and a check for one plan. */
    private List<Event> factsAfter(Event event) {
        if (event instanceof BackupPlanned) {
            return Immutables.plus(
                    facts.stream()
                            .filter(fact -> !(fact instanceof TransferEvent.SnapshotChecked))
                            .toList(),
                    event);
        } else if (event instanceof SnapshotEvent
                || event instanceof ExpansionEvent
                || event instanceof TransferEvent
                || event instanceof BackupEvent) {
            return Immutables.plus(facts, event);
        }
        return event instanceof StepStarted
                ? facts.stream()
                        .filter(fact -> !(fact instanceof TransferEvent.TransferRenewed))
                        .toList()
                : facts;
    }

    Operation about(Placement placement) {
        return new Operation(id, kind, initiatedBy, epoch, placement, steps, verdict, enginesRequested, facts);
    }
}
