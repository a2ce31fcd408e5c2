package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.backup.Job;
import dev.holdfast.aggregates.backup.TargetState;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.commands.TargetCommand;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.event.BackupEvent;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.TargetEvent;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.backup.BackupPlanner;
import dev.holdfast.sagas.cluster.Moves;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A volume's backups, and a standby. */
final class BackupTest {

    private static final TargetName TARGET = new TargetName("s3");

    @Test
    void cancellingABackupBeforeItsSnapshotIsTakenCompensatesEachOnce() {
        Scenario scenario = Scenario.attached(2);
        OperationId backup = beginBackup(scenario, "first");

        scenario.start(new VolumeCommand.CancelOperation(scenario.id, backup, Precondition.NONE));

        assertCompensatedOnce(scenario, Reason.Code.CANCELLED);
    }

    @Test
    void aNewEpochThatOvertakesTheSnapshotCompensatesEachOnce() {
        Scenario scenario = Scenario.attached(2);
        beginBackup(scenario, "first");
        scenario.run(running(scenario, OperationKind.SNAPSHOT), Step.AWAIT_VOLUME, Step.ADD_LAYERS);

        scenario.fail(Fault.Cause.IO_ERROR, 1);

        assertCompensatedOnce(scenario, Reason.Code.OVERTAKEN);
    }

    @Test
    void aRepeatedForcedPromotionJoinsTheFirst() {
        Scenario scenario = new Scenario();
        standby(scenario);
        VolumeCommand force = new VolumeCommand.PromoteStandby(scenario.id, null, Precondition.NONE);

        assertThat(scenario.start(force)).isEqualTo(scenario.start(force));
    }

    @Test
    void deletingAStandbyCompensatesAFollowAndItsSnapshot() {
        Scenario scenario = new Scenario();
        RestorePoint held = standby(scenario);
        RestorePoint next = new RestorePoint(
                TARGET,
                new BackupRef(held.backup().volumeId(), BackupId.next(scenario.ids)),
                held.volume(),
                held.sizeBytes(),
                held.takenAt().plusSeconds(1));
        scenario.start(new VolumeCommand.FollowBackup(scenario.id, next, Precondition.NONE));

        scenario.start(new VolumeCommand.DeleteVolume(scenario.id, Precondition.NONE));

        assertThat(scenario.volume.operations().all())
                .extracting(Operation::kind)
                .containsExactly(OperationKind.DELETE);
    }

    @Test
    void aVolumeHearsOfABackupThatWasDiscardedAsUnfinished() {
        Scenario scenario = new Scenario();
        BackupRef backup = new BackupRef(scenario.id, BackupId.next(scenario.ids));

        assertThat(Sagas.relay(
                        new TargetEvent.BackupDeleteRequested(backup, new BackupName("late"), false),
                        TargetCommand.aggregateId(TARGET)))
                .contains(new VolumeCommand.ForgetBackup(scenario.id, TARGET, backup.id()));
    }

    @Test
    void aJobWaitsWhileTheViewHasItsStepAndNotYetItsOrder() {
        Scenario scenario = new Scenario();
        Job job = new Job(
                OperationId.next(scenario.ids),
                OperationKind.CLEAN_UP,
                scenario.id,
                null,
                Step.CLEAN_UP_TARGET,
                null,
                Origin.of(Actor.HOLDFAST));
        TargetView target = new TargetView(
                TARGET, Instant.EPOCH, Instant.EPOCH, new TargetState(null, List.of(), List.of(job)), List.of(), 0);

        Moves moves = BackupPlanner.plan(Instant.EPOCH, List.of(target), List.of(), List.of(), view -> List.of());

        assertThat(moves.moves()).isEmpty();
        assertThat(moves.waitingOn(job.id())).isPresent();
    }

    private static void assertCompensatedOnce(Scenario scenario, Reason.Code code) {
        assertThat(scenario.events(BackupEvent.BackupAbandoned.class))
                .extracting(abandoned -> abandoned.reason().code())
                .containsExactly(code);
        assertThat(scenario.events(OperationEvent.OperationEnded.class))
                .filteredOn(ended -> ended.state() == OperationState.COMPENSATED)
                .extracting(OperationEvent.OperationEnded::kind)
                .containsExactlyInAnyOrder(OperationKind.BACKUP, OperationKind.SNAPSHOT);
        assertThat(scenario.volume.layout().snapshots())
                .extracting(Snapshot::state)
                .containsExactly(SnapshotState.DELETING);
    }

    private static OperationId beginBackup(Scenario scenario, String name) {
        return scenario.start(
                new VolumeCommand.TakeBackup(scenario.id, new BackupName(name), TARGET, null, null, Precondition.NONE));
    }

    private static RestorePoint standby(Scenario scenario) {
        RestorePoint point = new RestorePoint(
                TARGET,
                new BackupRef(VolumeId.next(scenario.ids), BackupId.next(scenario.ids)),
                new VolumeName("source"),
                Scenario.SIZE,
                Instant.EPOCH);
        scenario.run(
                scenario.start(new VolumeCommand.CreateVolume(
                        scenario.id,
                        new VolumeName("data"),
                        Scenario.spec(2),
                        scenario.placements.subList(0, 2),
                        VolumeSource.of(point, true))),
                Step.RESTORE_REPLICAS);
        return point;
    }

    private static OperationId running(Scenario scenario, OperationKind kind) {
        return scenario.volume.operations().ofKind(kind).orElseThrow().id();
    }
}
