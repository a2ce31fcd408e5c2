package dev.holdfast.agent.fence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/** Orders in any order, for epochs around the stored one, with the node's processes crashing in between. */
class FenceTest {
    private static final List<ReplicaId> REPLICAS =
            List.of(ReplicaId.next(ModelNode.IDS), ReplicaId.next(ModelNode.IDS));
    private static final List<AttachmentId> ATTACHMENTS =
            List.of(AttachmentId.next(ModelNode.IDS), AttachmentId.next(ModelNode.IDS));
    private static final OperationId OPERATION = OperationId.next(ModelNode.IDS);
    private static final VolumeId VOLUME = ModelNode.VOLUME;
    private static final Size SIZE = ModelNode.SIZE;

    /** The order's epoch is the stored one plus {@code epochStep}, or nearly all of a long history would be stale. */
    record Move(int kind, int epochStep, ReplicaId replica, AttachmentId attachment, boolean crashFirst) {
        Order on(ModelNode node) {
            if (crashFirst) {
                node.crashProcesses();
            }
            Epoch epoch = new Epoch(Math.max(0, node.stored.epoch().value() + epochStep));
            Endpoint endpoint = new Endpoint(replica, "127.0.0.1", 1);
            return switch (kind) {
                case 0, 1 -> new Order.CreateReplica(VOLUME, epoch, replica, ModelNode.DISK, SIZE, null);
                case 2, 3, 4 -> new Order.ExportReplica(VOLUME, epoch, replica, attachment, SIZE, null);
                case 5, 6, 7 ->
                    new Order.StartEngine(
                            VOLUME, epoch, attachment, SIZE, List.of(endpoint), true, List.of(), null, null);
                case 8 -> new Order.WithdrawExport(VOLUME, epoch, replica);
                case 9 -> new Order.VerifyReplica(VOLUME, epoch, replica, SIZE);
                case 10 -> new Order.DeleteReplica(VOLUME, epoch, replica);
                case 11 -> new Order.StopAttachment(VOLUME, epoch, attachment, true);
                case 12 -> new Order.CopyReplica(VOLUME, epoch, attachment, OPERATION, endpoint);
                case 13 -> new Order.SpliceReplica(VOLUME, epoch, attachment, OPERATION, endpoint, null);
                default -> new Order.ResyncReplica(VOLUME, epoch, attachment, OPERATION, endpoint);
            };
        }
    }

    @Provide
    Arbitrary<List<Move>> histories() {
        return Combinators.combine(
                        Arbitraries.of(IntStream.range(0, 15).boxed().toList()),
                        Arbitraries.of(0, 0, 0, 1, -1),
                        Arbitraries.of(REPLICAS),
                        Arbitraries.of(ATTACHMENTS),
                        Arbitraries.of(false, false, false, true))
                .as(Move::new)
                .list()
                .ofMinSize(10)
                .ofMaxSize(40);
    }

    @Property(seed = "1", tries = 300)
    void anOlderEpochIsStaleAndAnAcceptedOrderRaisesTheStoredOne(@ForAll("histories") List<Move> history) {
        ModelNode node = new ModelNode();
        for (Move move : history) {
            Order order = move.on(node);
            Epoch before = node.stored.epoch();
            FenceVerdict decision = node.take(order);
            if (order.epoch().isBefore(before) && !(order instanceof Order.ByIdentity)) {
                assertThat(codeOf(decision)).isEqualTo(FailureCode.STALE);
            } else if (decision instanceof FenceVerdict.Accepted) {
                assertThat(node.stored.epoch().value())
                        .isEqualTo(Math.max(before.value(), order.epoch().value()));
            }
        }
    }

    @Property(seed = "2", tries = 300)
    void anOrderForAnotherClusterNodeOrVolumeIsRefused(@ForAll("histories") List<Move> history) {
        ModelNode node = new ModelNode();
        Fence fence = ModelNode.FENCE;
        for (Move move : history) {
            Order order = move.on(node);
            for (Delivery stray : List.of(
                    ModelNode.delivery(ClusterId.next(ModelNode.IDS), fence.nodeId(), order),
                    ModelNode.delivery(fence.clusterId(), NodeId.next(ModelNode.IDS), order))) {
                assertThat(codeOf(fence.decide(stray, node.stored, node.observe(order))))
                        .isEqualTo(FailureCode.WRONG_IDENTITY);
            }
            if (move.kind() < 5 || (move.kind() >= 8 && move.kind() <= 10)) {
                var foreign = new ReplicaStamp(
                        fence.clusterId(), VolumeId.next(ModelNode.IDS), move.replica(), SIZE, List.of(), null, null);
                Delivery delivery = ModelNode.delivery(fence.clusterId(), fence.nodeId(), order);
                assertThat(fence.decide(delivery, node.stored, Observed.replica(foreign, true, null)))
                        .isInstanceOf(FenceVerdict.Refuse.class);
            }
            node.take(order);
        }
    }

    @Property(seed = "3", tries = 300)
    void anExportOrAnEngineStartsAtMostOnceInAnEpoch(@ForAll("histories") List<Move> history) {
        assertThat(replay(history).carriedOut.stream()
                        .filter(order -> order instanceof Order.ExportReplica || order instanceof Order.StartEngine)
                        .map(order -> tuple(ModelNode.replicaOf(order), order.epoch())))
                .doesNotHaveDuplicates();
    }

    @Property(seed = "4", tries = 300)
    void nothingWithATombstoneIsMadeServedOrStartedAgain(@ForAll("histories") List<Move> history) {
        List<Object> ended = new ArrayList<>();
        for (Order order : replay(history).carriedOut) {
            if (order instanceof Order.DeleteReplica delete) {
                ended.add(delete.replicaId());
            } else if (order instanceof Order.StopAttachment stop) {
                ended.add(stop.attachmentId());
            } else {
                assertThat(ended).doesNotContain(ModelNode.replicaOf(order), ModelNode.attachmentOf(order));
            }
        }
    }

    @Property(seed = "5", tries = 300)
    void repeatingAnAcceptedOrderIsAcceptedAndStoresNothingNew(@ForAll("histories") List<Move> history) {
        ModelNode node = new ModelNode();
        for (Move move : history) {
            Order order = move.on(node);
            boolean accepted = node.take(order) instanceof FenceVerdict.Accepted;
            VolumeRecord once = node.stored;
            assertThat(node.take(order) instanceof FenceVerdict.Accepted).isEqualTo(accepted);
            assertThat(node.stored).isEqualTo(once);
            assertThat(Json.read(Json.write(once), VolumeRecord.class)).isEqualTo(once);
        }
    }

    @Test
    void aReplicaThatLostWritesServesOnlyAnotherAttachment() {
        ModelNode node = new ModelNode();
        node.take(new Order.CreateReplica(VOLUME, Epoch.FIRST, REPLICAS.get(0), ModelNode.DISK, SIZE, null));
        node.take(export(1, ATTACHMENTS.get(0)));
        node.crashProcesses();
        node.take(new Order.WithdrawExport(VOLUME, new Epoch(2), REPLICAS.get(0)));

        assertThat(codeOf(node.take(export(2, ATTACHMENTS.get(0))))).isEqualTo(FailureCode.LOST_WRITES);
        assertThat(node.take(export(3, ATTACHMENTS.get(1)))).isInstanceOf(FenceVerdict.Proceed.class);
    }

    @Test
    void aLateWithdrawalSparesANewerExport() {
        ModelNode node = new ModelNode();
        node.take(new Order.CreateReplica(VOLUME, Epoch.FIRST, REPLICAS.get(0), ModelNode.DISK, SIZE, null));
        node.take(export(3, ATTACHMENTS.get(0)));

        assertThat(node.take(new Order.WithdrawExport(VOLUME, new Epoch(2), REPLICAS.get(0))))
                .isInstanceOf(FenceVerdict.AlreadyDone.class);
    }

    @Test
    void aVolumeThatIsAttachedWithoutEndKeepsABoundedRecord() {
        ModelNode node = new ModelNode();
        for (int epoch = 0; epoch < 200; epoch++) {
            node.take(new Order.StopAttachment(VOLUME, new Epoch(epoch), AttachmentId.next(ModelNode.IDS), true));
        }
        assertThat(node.stored.stoppedAttachments()).hasSize(64);
    }

    private static Order export(long epoch, AttachmentId attachment) {
        return new Order.ExportReplica(VOLUME, new Epoch(epoch), REPLICAS.get(0), attachment, SIZE, null);
    }

    private static ModelNode replay(List<Move> history) {
        ModelNode node = new ModelNode();
        history.forEach(move -> node.take(move.on(node)));
        return node;
    }

    private static FailureCode codeOf(FenceVerdict decision) {
        assertThat(decision).isInstanceOf(FenceVerdict.Refuse.class);
        return ((FenceVerdict.Refuse) decision).failure().code();
    }
}
