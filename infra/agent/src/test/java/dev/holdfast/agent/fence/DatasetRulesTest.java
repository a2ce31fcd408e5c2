package dev.holdfast.agent.fence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class DatasetRulesTest {
    private static final Size SIZE = Size.gibibytes(1);
    private static final Size LARGER = Size.gibibytes(2);

    private final Ids ids = new Ids(new SplittableRandom(1));
    private final Order.CreateReplica create =
            new Order.CreateReplica(VolumeId.next(ids), Epoch.FIRST, ReplicaId.next(ids), DiskId.next(ids), SIZE, null);
    private final DatasetRecord record = DatasetRecord.fresh(create);
    private final AttachmentId attachment = AttachmentId.next(ids);

    @Test
    void aDatasetTakesOnOnlyTheSizeAndTheRevertThatItWasPreparedFor() {
        OperationId revert = OperationId.next(ids);
        DatasetRecord prepared = record.growingTo(LARGER)
                .growingTo(Size.mebibytes(1500))
                .reverting(new DatasetRecord.Revert(revert, SnapshotId.next(ids)));

        assertThat(refusal(VolumeRecord.EMPTY, record, export(LARGER, null))).contains(FailureCode.WRONG_IDENTITY);
        assertThat(refusal(VolumeRecord.EMPTY, record, export(SIZE, revert))).contains(FailureCode.WRONG_IDENTITY);
        assertThat(refusal(VolumeRecord.EMPTY, prepared, export(SIZE, OperationId.next(ids))))
                .contains(FailureCode.WRONG_IDENTITY);
        assertThat(refusal(VolumeRecord.EMPTY, prepared, export(LARGER, revert)))
                .isEmpty();
    }

    @Test
    void aLateCreateNeitherShrinksADatasetNorBringsOneBack() {
        assertThat(refusal(VolumeRecord.EMPTY, record, create)).isEmpty();
        assertThat(refusal(VolumeRecord.EMPTY, record.shaped(new Shape(LARGER, null)), create))
                .contains(FailureCode.WRONG_IDENTITY);
        assertThat(refusal(VolumeRecord.EMPTY.deleting(create.replicaId()), null, create))
                .contains(FailureCode.STALE);
    }

    @Test
    void anAttachmentThatHasBeenStoppedIsNotMountedAgain() {
        Order start = new Order.StartEngine(
                create.volumeId(), Epoch.FIRST, attachment, SIZE, List.of(), true, List.of(), null, null);

        assertThat(refusal(VolumeRecord.EMPTY, record, start)).isEmpty();
        assertThat(refusal(VolumeRecord.EMPTY.stopping(attachment), record, start))
                .contains(FailureCode.STALE);
    }

    private Order export(Size size, OperationId revert) {
        return new Order.ExportReplica(create.volumeId(), Epoch.FIRST, create.replicaId(), attachment, size, revert);
    }

    private static Optional<FailureCode> refusal(VolumeRecord volume, DatasetRecord known, Order order) {
        return new DatasetRules(volume, known).decide(order) instanceof FenceVerdict.Refuse refuse
                ? Optional.of(refuse.failure().code())
                : Optional.empty();
    }

    @Test
    void aSnapshotThatHasBeenDeletedIsNotTakenLate() {
        SnapshotId snapshot = SnapshotId.next(ids);
        Order take =
                new Order.AddLayer(create.volumeId(), Epoch.FIRST, create.replicaId(), record.shape(), snapshot, false);
        Order delete = new Order.MergeLayer(
                create.volumeId(), Epoch.FIRST, create.replicaId(), record.shape(), OperationId.next(ids), snapshot);
        VolumeRecord after =
                ((FenceVerdict.Accepted) new DatasetRules(VolumeRecord.EMPTY, record).decide(delete)).next();

        assertThat(refusal(VolumeRecord.EMPTY, record, take)).isEmpty();
        assertThat(refusal(after, record, take)).contains(FailureCode.STALE);
    }
}
