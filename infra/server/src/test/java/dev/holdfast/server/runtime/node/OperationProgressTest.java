package dev.holdfast.server.runtime.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Copies that run side by side, which on real processes end too soon for a heartbeat to tell them apart. */
final class OperationProgressTest {
    private static final Size SIZE = Size.mebibytes(8);

    private final Ids ids = new Ids(new Random(1));
    private final NodeRef fast = new NodeRef(NodeId.next(ids), new NodeName("fast"));
    private final NodeRef slow = new NodeRef(NodeId.next(ids), new NodeName("slow"));

    @Test
    void theSlowestReplicaCountsAndOneThatHasNotBegunIsNotOverlooked() {
        List<Step> clone = List.of(Step.AWAIT_SOURCE, Step.FILL_REPLICAS);

        assertThat(measure(clone, List.of(fast, slow), Map.of(fast.id(), at(7), slow.id(), at(2))))
                .contains(at(2));
        assertThat(measure(clone, List.of(fast, slow), Map.of(fast.id(), at(7))))
                .isEmpty();
        assertThat(measure(clone, List.of(slow), Map.of(fast.id(), at(7))))
                .as("the last heartbeat of one that is done")
                .isEmpty();
    }

    @Test
    void anImportsUploadIsItsFirstHalf() {
        assertThat(measure(List.of(Step.AWAIT_CLIENT, Step.FILL_REPLICAS), List.of(slow), Map.of(slow.id(), at(2))))
                .contains(new Progress(Size.mebibytes(10), Size.mebibytes(16), 1, null));
    }

    private static Progress at(long mebibytes) {
        return new Progress(Size.mebibytes(mebibytes), SIZE, 1, null);
    }

    private Optional<Progress> measure(List<Step> steps, List<NodeRef> awaited, Map<NodeId, Progress> copies) {
        VolumeId id = VolumeId.next(ids);
        VolumeName name = new VolumeName("data");
        List<Placement> replicas = Stream.of(fast, slow)
                .map(node -> new Placement(ReplicaId.next(ids), node, DiskId.next(ids)))
                .toList();
        Recorded create = new Recorded(
                EventId.next(ids),
                name.value(),
                Origin.of(Actor.ADMIN),
                new VolumeEvent.CreateRequested(id, name, SIZE, 2, Map.of(), List.of(), replicas, null, null, null));
        OperationView operation = new OperationView(
                new OperationView.Header(
                        OperationId.next(ids),
                        1,
                        OperationKind.CREATE,
                        AggregateType.VOLUME,
                        id.value(),
                        name.value(),
                        Actor.ADMIN,
                        null,
                        Instant.EPOCH),
                null,
                OperationState.RUNNING,
                null,
                steps.stream()
                        .map(step ->
                                new OperationView.StepView(step, OperationView.StepState.RUNNING, Instant.EPOCH, null))
                        .toList(),
                awaited.stream()
                        .map(node -> new OperationView.Awaited(OrderId.next(ids), node.name(), "fill-replica"))
                        .toList(),
                null,
                null);
        return OperationProgress.measure(
                operation,
                VolumeView.fold(null, new Logged(1, Instant.EPOCH, AggregateType.VOLUME, id.value(), 0, create)),
                copies);
    }
}
