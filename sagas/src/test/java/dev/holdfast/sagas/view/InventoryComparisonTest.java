package dev.holdfast.sagas.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.event.EngineEvent.RepairHosted;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.node.Inventory.HeldAttachment;
import dev.holdfast.commands.node.Inventory.HeldReplica;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.commands.volume.Difference.MissingReplica;
import dev.holdfast.commands.volume.Difference.OrphanReplica;
import dev.holdfast.commands.volume.Difference.StrayProcesses;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.volume.RepairsView;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class InventoryComparisonTest {
    private final Ids ids = new Ids(new SplittableRandom(1));
    private final NodeRef here = new NodeRef(NodeId.next(ids), new NodeName("here"));
    private final NodeRef there = new NodeRef(NodeId.next(ids), new NodeName("there"));
    private final VolumeId volume = VolumeId.next(ids);
    private final ReplicaId replica = ReplicaId.next(ids);
    private final AttachmentId attachment = AttachmentId.next(ids);
    private final Inventory empty = new Inventory(List.of(), List.of(), List.of(), List.of());
    private final Inventory withReplica =
            new Inventory(List.of(), List.of(new HeldReplica(volume, replica, "/disk/replica")), List.of(), List.of());
    private final Inventory withProcesses =
            new Inventory(List.of(), List.of(), List.of(new HeldAttachment(volume, attachment)), List.of());

    @ParameterizedTest
    @EnumSource
    void aReplicaOnRecordIsNoOrphanInAnyState(ReplicaState state) {
        assertThat(InventoryComparison.between(here.id(), withReplica, recorded(here, state, null, null)))
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void onlyAnInSyncReplicaIsMissed(ReplicaState state) {
        assertThat(InventoryComparison.between(here.id(), empty, recorded(here, state, null, null)))
                .isEqualTo(state == ReplicaState.IN_SYNC ? List.of(new MissingReplica(volume, replica)) : List.of());
    }

    @Test
    void aReplicaOfAnUnknownVolumeOrOfAnotherNodeIsAnOrphan() {
        Difference orphan = new OrphanReplica(volume, replica, "/disk/replica");

        assertThat(InventoryComparison.between(here.id(), withReplica, List.of()))
                .containsExactly(orphan);
        assertThat(InventoryComparison.between(
                        here.id(), withReplica, recorded(there, ReplicaState.IN_SYNC, null, null)))
                .containsExactly(orphan);
    }

    @Test
    void theProcessesOfAClientOrOfARepairAreExpected() {
        assertThat(InventoryComparison.between(
                        here.id(), withProcesses, recorded(there, ReplicaState.IN_SYNC, attachment, null)))
                .isEmpty();
        assertThat(InventoryComparison.between(
                        here.id(), withProcesses, recorded(there, ReplicaState.IN_SYNC, null, attachment)))
                .isEmpty();
    }

    @Test
    void theProcessesOfAnEarlierAttachmentAreStray() {
        assertThat(InventoryComparison.between(
                        here.id(), withProcesses, recorded(there, ReplicaState.IN_SYNC, AttachmentId.next(ids), null)))
                .containsExactly(new StrayProcesses(volume, attachment));
    }

    private List<VolumeView> recorded(NodeRef node, ReplicaState state, AttachmentId client, AttachmentId repair) {
        return List.of(new VolumeView(
                volume,
                new VolumeName("data"),
                Instant.EPOCH,
                1,
                new VolumeSpec(Size.mebibytes(1), 1, Map.of(), List.of()),
                client == null ? VolumeState.DETACHED : VolumeState.ATTACHED,
                Health.HEALTHY,
                null,
                Epoch.FIRST,
                client == null ? null : new VolumeView.AttachmentView(client, here, null),
                List.of(new ReplicaView(new Placement(replica, node, DiskId.next(ids)), state, false, Instant.EPOCH)),
                List.of(),
                new RepairsView(List.of(), null, repair == null ? null : new RepairHosted(repair, here), null, null),
                null,
                null,
                null,
                null,
                null));
    }
}
