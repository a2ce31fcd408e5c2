package dev.holdfast.projections.volume;

import static dev.holdfast.projections.History.IDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.commands.event.EngineEvent.EngineRetired;
import dev.holdfast.commands.event.EngineEvent.EngineStarted;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.RebuildEvent.RebuildCompleted;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaCreated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaResynced;
import dev.holdfast.commands.event.ReplicaEvent.ResyncRequired;
import dev.holdfast.commands.event.VolumeEvent.AttachRequested;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.event.VolumeEvent.DetachRequested;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.event.VolumeEvent.VolumeAttached;
import dev.holdfast.commands.event.VolumeEvent.VolumeCreated;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.event.VolumeEvent.VolumeUpdated;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.History;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class VolumeViewTest {
    private static final Size SIZE = Size.mebibytes(8);

    private final History<VolumeView> history = new History<>(VolumeView::fold);
    private final Placement a = History.placement("a");
    private final Placement b = History.placement("b");
    private final Placement c = History.placement("c");
    private final AttachmentId attachment = AttachmentId.next(IDS);

    @Test
    void aVolumeAppearsWithItsRequestAndNeedsNoRepairWhileItIsCreated() {
        history.start(OperationKind.CREATE);
        assertThat(history.view()).isNull();

        VolumeView view = history.then(request(), new ReplicaCreated(a.replicaId(), a.node()));

        assertThat(view.state()).isEqualTo(VolumeState.CREATING);
        assertThat(view.health()).isEqualTo(Health.UNKNOWN);
        assertThat(states()).containsExactly(ReplicaState.IN_SYNC, ReplicaState.CREATING);
        assertThat(view.needsAttention()).isFalse();
    }

    @Test
    void anAttachmentHasItsUriFromWhenItIsAttachedUntilItIsGone() {
        create();

        assertThat(history.then(
                        new AttachRequested(attachment, a.node(), null), new EngineRequested(new Epoch(1), null)))
                .extracting(
                        VolumeView::state,
                        VolumeView::epoch,
                        view -> view.attachment().uri())
                .containsExactly(VolumeState.ATTACHING, new Epoch(1), null);
        assertThat(history.then(new VolumeAttached(attachment, a.node(), "nbd:x"))
                        .state())
                .isEqualTo(VolumeState.ATTACHED);
        assertThat(history.then(new DetachRequested(attachment, a.node(), null), new EngineRetired(new Epoch(2))))
                .extracting(
                        VolumeView::state,
                        VolumeView::epoch,
                        view -> view.attachment().uri())
                .containsExactly(VolumeState.DETACHING, new Epoch(2), "nbd:x");
        assertThat(history.then(new VolumeDetached(attachment, a.node(), true)))
                .extracting(
                        VolumeView::state,
                        VolumeView::attachment,
                        view -> view.repairs().disturbedAt())
                .containsExactly(VolumeState.DETACHED, null, history.now());
    }

    @Test
    void plumbingLeavesTheRevisionAloneAndAChangeRaisesIt() {
        long revision = create().revision();

        history.start(OperationKind.UPDATE);
        assertThat(history.then(new EngineStarted()).revision()).isEqualTo(revision);
        VolumeView updated = history.then(new VolumeUpdated(2, Map.of("a", "b"), List.of(), null));
        assertThat(updated.revision()).isEqualTo(revision + 1);
        assertThat(updated.spec()).isEqualTo(new VolumeSpec(SIZE, 2, Map.of("a", "b"), List.of()));
    }

    @Test
    void aVolumeNeedsAttentionUntilItsFailedReplicaIsReplacedAndGone() {
        assertThat(create().needsAttention()).isFalse();
        assertThat(history.then(failed(b)).replicas().get(1).since()).isEqualTo(history.now());

        OperationId rebuild = startRebuild();
        assertThat(states()).containsExactly(ReplicaState.IN_SYNC, ReplicaState.FAILED, ReplicaState.REBUILDING);
        assertThat(history.then(new RebuildCompleted(rebuild, c)).needsAttention())
                .isTrue();

        history.then(new ReplicaDiscarded(b.replicaId(), b.node()), failed(b));
        assertThat(states()).containsExactly(ReplicaState.IN_SYNC, ReplicaState.DELETING, ReplicaState.IN_SYNC);
        assertThat(history.then(new ReplicaDeleted(b.replicaId(), b.node())).needsAttention())
                .isFalse();
    }

    @Test
    void exactlyTheReplicasLastNamedAreResyncingAndTheyStayInSync() {
        create();

        assertThat(history.then(new ResyncRequired(a.replicaId(), List.of(b.replicaId())))
                        .replicas())
                .extracting(ReplicaView::resyncing)
                .containsExactly(false, true);
        assertThat(history.then(new ResyncRequired(b.replicaId(), List.of(a.replicaId())))
                        .replicas())
                .extracting(ReplicaView::resyncing)
                .containsExactly(true, false);
        assertThat(states()).containsOnly(ReplicaState.IN_SYNC);
        assertThat(history.then(new ReplicaResynced(a.replicaId(), a.node())).replicas())
                .noneMatch(ReplicaView::resyncing);
    }

    @Test
    void aSalvageSwapsWhichReplicasAreTrusted() {
        create();

        history.then(failed(b), new VolumeSalvaged(b.replicaId(), b.node(), Epoch.FIRST, List.of(a.replicaId()), ""));

        assertThat(states()).containsExactly(ReplicaState.FAILED, ReplicaState.IN_SYNC);
    }

    @Test
    void failedRepairsAreCountedUntilOneSucceedsAndBeingOvertakenIsNoFailure() {
        create();

        end(startRebuild(), Reason.Code.ORDER_FAILED);
        assertThat(end(startRebuild(), Reason.Code.TIMED_OUT).setback())
                .isEqualTo(new RepairsView.Setback(
                        2, history.now(), Reason.Code.TIMED_OUT, c.node().id()));
        assertThat(end(startRebuild(), Reason.Code.OVERTAKEN).setback().count()).isEqualTo(2);
        assertThat(end(startRebuild(), null).setback()).isNull();
    }

    @Test
    void repairsWaitForARunningRebuildButNotForARemoval() {
        create();
        history.start(OperationKind.REMOVE_REPLICA);

        OperationId rebuild = startRebuild();
        assertThat(history.view().repairs().busyWith()).containsExactly(rebuild);
        assertThat(history.view().repairs().running())
                .map(RepairsView.Repair::replicaId)
                .contains(c.replicaId());
        assertThat(end(rebuild, null).running()).isEmpty();
    }

    @Test
    void aDeletedVolumeRemembersTheOperationThatEndedIt() {
        create();
        OperationId delete = history.start(OperationKind.DELETE);

        assertThat(history.then(new DeleteRequested()).exists()).isTrue();
        assertThat(history.then(new VolumeDeleted(new VolumeName("data"))))
                .extracting(VolumeView::exists, VolumeView::needsAttention, VolumeView::deletedBy)
                .containsExactly(false, false, delete);
    }

    private CreateRequested request() {
        return new CreateRequested(
                VolumeId.next(IDS),
                new VolumeName("data"),
                SIZE,
                2,
                Map.of(),
                List.of(),
                List.of(a, b),
                null,
                null,
                null);
    }

    private VolumeView create() {
        return history.then(
                request(),
                new ReplicaCreated(a.replicaId(), a.node()),
                new ReplicaCreated(b.replicaId(), b.node()),
                new VolumeCreated(),
                new HealthChanged(Health.UNKNOWN, Health.HEALTHY));
    }

    private OperationId startRebuild() {
        OperationId id = history.start(OperationKind.REBUILD);
        history.then(new RebuildStarted(id, c, SIZE, Epoch.FIRST, null, SIZE));
        return id;
    }

    private RepairsView end(OperationId rebuild, Reason.Code code) {
        return history.then(new OperationEnded(
                        rebuild,
                        OperationKind.REBUILD,
                        code == null ? OperationState.SUCCEEDED : OperationState.COMPENSATED,
                        code == null ? null : new Reason(code, "", null)))
                .repairs();
    }

    private static ReplicaFailed failed(Placement replica) {
        return new ReplicaFailed(replica.replicaId(), replica.node(), Fault.Cause.IO_ERROR, "");
    }

    private List<ReplicaState> states() {
        return history.view().replicas().stream().map(ReplicaView::state).toList();
    }
}
