package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LocalVolumeTest {
    private final Scenario local = new Scenario();

    @Test
    void aLocalVolumeIsAttachedOnlyOnItsNodeAndIsNeverTakenOver() {
        create();
        assertThat(local.refusalOf(local.attach(1, null))).isEqualTo(RefusalCode.WRONG_KIND);

        local.start(local.attach(0, null));
        local.startEngine();

        assertThat(local.volume.is(Attachment.Phase.ATTACHED)).isTrue();
        assertThat(local.refusalOf(local.attach(0, local.attachment()))).isEqualTo(RefusalCode.WRONG_KIND);
        assertThat(local.refusalOf(new VolumeCommand.DeleteVolume(local.id, Precondition.NONE)))
                .isEqualTo(RefusalCode.VOLUME_ATTACHED);
    }

    @Test
    void itGetsNoSecondReplicaByAnUpdateOrAMove() {
        create();

        assertThat(local.refusalOf(
                        new VolumeCommand.UpdateVolume(local.id, new VolumeRequest(null, 2, null), Precondition.NONE)))
                .isEqualTo(RefusalCode.WRONG_KIND);
        local.assertRecordsNothing(new VolumeCommand.StartMove(local.id, local.placements.get(1), local.node(0)));
    }

    @Test
    void itStaysLocalThroughAnUpdate() {
        create();
        local.start(new VolumeCommand.UpdateVolume(
                local.id, new VolumeRequest(null, null, Map.of("a", "b")), Precondition.NONE));

        assertThat(local.volume.isLocal()).isTrue();
    }

    @Test
    void itTakesNoImageAndGivesNone() {
        assertThat(local.refusalOf(request(VolumeSource.IMAGE))).isEqualTo(RefusalCode.WRONG_KIND);
        create();
        assertThat(local.refusalOf(new VolumeCommand.ReadSnapshot(local.id, null, null, Precondition.NONE)))
                .isEqualTo(RefusalCode.WRONG_KIND);
    }

    @Test
    void itGoesBackOnlyToItsNewestSnapshot() {
        create();
        SnapshotId older = snapshot("older");
        SnapshotId newer = snapshot("newer");

        assertThat(local.refusalOf(new VolumeCommand.RevertVolume(local.id, older, Precondition.NONE)))
                .isEqualTo(RefusalCode.WRONG_KIND);
        OperationId deletion = local.start(new VolumeCommand.DeleteSnapshot(local.id, newer, Precondition.NONE));
        assertThat(local.refusalOf(new VolumeCommand.RevertVolume(local.id, older, Precondition.NONE)))
                .isEqualTo(RefusalCode.VOLUME_BUSY);
        local.run(deletion, Step.AWAIT_VOLUME, Step.MERGE_LAYERS);
        assertThat(local.send(new VolumeCommand.RevertVolume(local.id, older, Precondition.NONE)))
                .isInstanceOf(Reply.Accepted.class);
    }

    private SnapshotId snapshot(String name) {
        local.run(
                local.start(new VolumeCommand.TakeSnapshot(local.id, new SnapshotName(name), null, Precondition.NONE)),
                Step.AWAIT_VOLUME,
                Step.ADD_LAYERS);
        return local.volume.layout().find(new SnapshotName(name)).orElseThrow().id();
    }

    private void create() {
        local.run(local.start(request(null)), Step.CREATE_REPLICAS);
    }

    private VolumeCommand request(VolumeSource from) {
        return new VolumeCommand.CreateVolume(
                local.id,
                new VolumeName("db"),
                new VolumeSpec(Scenario.SIZE, 1, Map.of(), List.of(), VolumeKind.LOCAL),
                local.placements.subList(0, 1),
                from);
    }
}
