package dev.holdfast.aggregates.volume.snapshot;

import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.snapshot.SnapshotState;

/** The first step of the work on layers and snapshots: waiting until no other operation stands in the way. */
public final class QueueStep implements StepRule {

    @Override
    public boolean isDone(Volume volume, Operation operation) {
        if (Conflicts.isBlocked(volume, operation)
                || (operation.needsSnapshot()
                        && volume.snapshotReadBy(operation)
                                .filter(snapshot -> snapshot.is(SnapshotState.READY))
                                .isEmpty())) {
            return false;
        } else if (operation.readsSnapshot()) {
            return true;
        } else if (operation.is(OperationKind.FOLLOW)
                && volume.operations().ofKind(OperationKind.EXPAND).isPresent()) {
            return false;
        }
        boolean alike = !operation.is(OperationKind.SNAPSHOT)
                || volume.replicas().having(Replica.Standing.DIVERGED).isEmpty();
        return alike && volume.isSetKnown() && !volume.isUnswitched() && !wouldEmptySnapshot(volume, operation);
    }

    /** A snapshot that was asked for first has to hold the writes that the revert discards, however long it waits. */
    private static boolean wouldEmptySnapshot(Volume volume, Operation operation) {
        return operation.is(OperationKind.REVERT)
                && volume.operations().all().stream()
                        .takeWhile(earlier -> !earlier.id().equals(operation.id()))
                        .anyMatch(earlier -> earlier.is(OperationKind.SNAPSHOT));
    }

    @Override
    public void conclude(VolumeChange change, Operation operation) {
        if (operation.is(OperationKind.EXPAND)) {
            ExpandRules.start(change, operation);
        }
    }
}
