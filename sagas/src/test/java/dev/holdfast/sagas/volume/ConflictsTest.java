package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.Precondition;
import org.junit.jupiter.api.Test;

/** The rules follow the table. */
final class ConflictsTest {
    private final Scenario scenario = Scenario.attached(2);

    @Test
    void anExpansionCompensatesARebuildAndASnapshotWaitsForOne() {
        OperationId rebuild = scenario.beginRebuild();
        OperationId snapshot = beginSnapshot("before");
        assertThat(operation(snapshot).isQueued()).isTrue();

        scenario.start(new VolumeCommand.ExpandVolume(scenario.id, Size.gibibytes(2), Precondition.NONE));

        assertThat(operation(rebuild).verdict().reason().eventId())
                .isEqualTo(scenario.idOfLast(ExpansionEvent.ExpansionRequested.class));
        scenario.run(rebuild, Step.FENCE_TARGET, Step.DELETE_REPLICAS);
        scenario.send(new VolumeCommand.FinishOperation(scenario.id, rebuild, true));
        assertThat(operation(snapshot).isQueued()).isFalse();
    }

    @Test
    void aFailedReplicaVoidsASnapshotThatHasBegunAndLeavesOneThatIsQueued() {
        OperationId begun = beginSnapshot("begun");
        OperationId queued = beginSnapshot("queued");
        scenario.run(begun, Step.ADD_LAYERS);

        scenario.fail(Fault.Cause.IO_ERROR, 1);

        assertThat(scenario.volume.layout().snapshots())
                .extracting(Snapshot::state)
                .containsExactly(SnapshotState.DELETING, SnapshotState.CREATING);
        scenario.startEngine();
        scenario.run(queued, Step.ADD_LAYERS, Step.SWITCH_LAYERS);
        assertThat(scenario.events(SnapshotEvent.SnapshotTaken.class))
                .extracting(taken -> taken.name().value())
                .containsExactly("queued");
    }

    @Test
    void aSnapshotThatTimesOutFencesNoEngineUntilMoreWorkIsAdmitted() {
        OperationId snapshot = beginSnapshot("late");
        scenario.take(snapshot, Step.ADD_LAYERS);
        Epoch epoch = scenario.volume.epoch();

        scenario.giveUp(snapshot, Step.ADD_LAYERS);
        assertThat(scenario.volume.epoch()).isEqualTo(epoch);

        scenario.start(new VolumeCommand.DeleteSnapshot(
                scenario.id, scenario.volume.layout().snapshots().get(0).id(), Precondition.NONE));
        assertThat(scenario.volume.epoch()).isEqualTo(epoch.next());
    }

    @Test
    void aSalvageGoesBackToTheSizeAndSnapshotsThatItsReplicaHas() {
        scenario.run(beginSnapshot("both"), Step.ADD_LAYERS, Step.SWITCH_LAYERS);
        scenario.fail(Fault.Cause.IO_ERROR, 1);
        scenario.startEngine();
        scenario.run(beginSnapshot("one"), Step.ADD_LAYERS, Step.SWITCH_LAYERS);
        OperationId expansion =
                scenario.start(new VolumeCommand.ExpandVolume(scenario.id, Size.gibibytes(2), Precondition.NONE));
        scenario.run(expansion, Step.AWAIT_VOLUME, Step.PREPARE_EXPANSION);
        scenario.startEngine();
        scenario.run(expansion, Step.AWAIT_ENGINE, Step.RESHAPE);
        scenario.fail(Fault.Cause.IO_ERROR, 0);
        scenario.run(
                scenario.volume
                        .operations()
                        .ofKind(OperationKind.DETACH)
                        .orElseThrow()
                        .id(),
                Step.AWAIT_ENGINE,
                Step.STOP_ATTACHMENT,
                Step.WITHDRAW_EXPORTS);

        scenario.start(new VolumeCommand.SalvageVolume(scenario.id, scenario.replica(1), true, Precondition.NONE));

        assertThat(scenario.volume.size()).isEqualTo(Scenario.SIZE);
        assertThat(scenario.volume.layout().snapshots())
                .extracting(kept -> kept.name().value())
                .containsExactly("both");
        assertThat(scenario.events(VolumeEvent.VolumeSalvaged.class).get(0).mayBeLost())
                .contains("[one]", "back to 1Gi");
    }

    @Test
    void aRevertDoesNotPassASnapshotThatWasAskedForFirst() {
        Scenario detached = Scenario.created(2);
        OperationId first = detached.start(
                new VolumeCommand.TakeSnapshot(detached.id, new SnapshotName("first"), null, Precondition.NONE));
        detached.run(first, Step.AWAIT_VOLUME, Step.ADD_LAYERS);
        OperationId safety = detached.start(
                new VolumeCommand.TakeSnapshot(detached.id, new SnapshotName("safety"), null, Precondition.NONE));
        OperationId revert = detached.start(new VolumeCommand.RevertVolume(
                detached.id, detached.volume.layout().snapshots().get(0).id(), Precondition.NONE));

        detached.take(revert, Step.AWAIT_VOLUME);
        assertThat(detached.volume.operations().find(revert).orElseThrow().isQueued())
                .isTrue();

        detached.run(safety, Step.AWAIT_VOLUME, Step.ADD_LAYERS);
        assertThat(detached.volume.operations().find(revert).orElseThrow().isQueued())
                .isFalse();
    }

    private OperationId beginSnapshot(String name) {
        OperationId id = scenario.start(
                new VolumeCommand.TakeSnapshot(scenario.id, new SnapshotName(name), null, Precondition.NONE));
        scenario.take(id, Step.AWAIT_VOLUME);
        return id;
    }

    private Operation operation(OperationId id) {
        return scenario.volume.operations().find(id).orElseThrow();
    }
}
