package dev.holdfast.agent.fence;

import static dev.holdfast.agent.fence.ModelNode.IDS;
import static dev.holdfast.agent.fence.ModelNode.SIZE;
import static dev.holdfast.agent.fence.ModelNode.VOLUME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

final class LayerRulesTest {
    private static final Size LARGER = Size.mebibytes(16);
    private static final Shape SHAPE = new Shape(SIZE, null);
    private static final Epoch EPOCH = new Epoch(3);

    private final ReplicaId replica = ReplicaId.next(IDS);
    private final OperationId operation = OperationId.next(IDS);
    private final SnapshotId snapshot = SnapshotId.next(IDS);
    private final ReplicaStamp plain = ReplicaStamp.fresh(
            ModelNode.FENCE.clusterId(),
            new Order.CreateReplica(VOLUME, Epoch.FIRST, replica, ModelNode.DISK, SIZE, null));
    private VolumeRecord stored = VolumeRecord.EMPTY;

    @Property(tries = 200, seed = "1")
    void aReplicaTakesOnlyASizeThatAnExpansionOfItsOwnHasAllowed(
            @ForAll @IntRange(min = 1, max = 32) int allowed, @ForAll @IntRange(min = 1, max = 32) int asked) {
        Size size = Size.mebibytes(asked);
        stored = VolumeRecord.EMPTY;

        FenceVerdict decision = decide(
                new Order.ExportReplica(VOLUME, EPOCH, replica, AttachmentId.next(IDS), size, null),
                plain.allowedToGrowTo(Size.mebibytes(allowed)));

        if (asked == 8 || (asked > 8 && asked <= allowed)) {
            assertThat(((FenceVerdict.Proceed) decision).stamp().sizeBytes()).isEqualTo(size);
        } else {
            assertThat(codeOf(decision)).isEqualTo(FailureCode.WRONG_IDENTITY);
        }
    }

    @Test
    void aCheckFromBeforeAnExpansionPassesAfterIt() {
        Order check = new Order.VerifyReplica(VOLUME, EPOCH, replica, SIZE);

        assertThat(decide(check, plain.allowedToGrowTo(LARGER).conformedTo(new Shape(LARGER, null))))
                .isInstanceOf(FenceVerdict.Proceed.class);
        assertThat(codeOf(decide(new Order.VerifyReplica(VOLUME, EPOCH, replica, LARGER), plain)))
                .isEqualTo(FailureCode.WRONG_IDENTITY);
    }

    @Test
    void aRevertIsCarriedOutOnlyIfItWasPreparedAndDecided() {
        ReplicaStamp frozen = plain.frozenAs(snapshot, "layer-1.qcow2");
        ReplicaStamp prepared = frozen.preparedFor(operation, "layer-2.qcow2");
        Order decided = new Order.ReshapeReplica(VOLUME, EPOCH, replica, new Shape(SIZE, operation));

        assertThat(codeOf(decide(decided, frozen))).isEqualTo(FailureCode.WRONG_IDENTITY);
        assertThat(((FenceVerdict.Proceed) decide(decided, prepared)).stamp().files())
                .containsExactly("layer-0.qcow2", "layer-2.qcow2");
        assertThat(((FenceVerdict.Proceed) decide(new Order.ReshapeReplica(VOLUME, EPOCH, replica, SHAPE), prepared))
                        .stamp())
                .isEqualTo(frozen);
    }

    @Test
    void aLateOrderBringsBackNeitherADeletedSnapshotNorAStoppedTransferNorASealedUpload() {
        OperationId upload = OperationId.next(IDS);
        decide(new Order.MergeLayer(VOLUME, EPOCH, replica, SHAPE, operation, snapshot), plain);
        decide(new Order.StopServing(VOLUME, EPOCH, replica, operation), plain);
        decide(new Order.SealUpload(VOLUME, EPOCH, replica, upload), plain);

        assertThat(Stream.<Order>of(
                                new Order.AddLayer(VOLUME, EPOCH, replica, SHAPE, snapshot, false),
                                new Order.ServeLayers(VOLUME, EPOCH, replica, operation),
                                new Order.OpenUpload(VOLUME, EPOCH, replica, upload))
                        .map(order -> codeOf(decide(order, plain))))
                .containsOnly(FailureCode.STALE);
    }

    @Test
    void aLateCreateDoesNotReplaceALostImageWithAnEmptyReplica() {
        decide(new Order.OpenUpload(VOLUME, Epoch.FIRST, replica, operation), plain);

        assertThat(codeOf(decide(
                        new Order.CreateReplica(VOLUME, Epoch.FIRST, replica, ModelNode.DISK, SIZE, null), null)))
                .isEqualTo(FailureCode.MISSING);
    }

    private FenceVerdict decide(Order order, ReplicaStamp stamp) {
        FenceVerdict decision = ModelNode.FENCE.decide(
                ModelNode.delivery(ModelNode.FENCE.clusterId(), ModelNode.FENCE.nodeId(), order),
                stored,
                Observed.replica(stamp, false, null));
        stored = decision instanceof FenceVerdict.Accepted accepted ? accepted.next() : stored;
        return decision;
    }

    private static FailureCode codeOf(FenceVerdict decision) {
        return ((FenceVerdict.Refuse) decision).failure().code();
    }
}
