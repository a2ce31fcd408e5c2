package dev.holdfast.sagas.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.sagas.planning.ClusterView;
import dev.holdfast.sagas.planning.ClusterView.DiskFacts;
import dev.holdfast.sagas.planning.ClusterView.NodeFacts;
import dev.holdfast.sagas.planning.Placer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Node a has room for three volumes and b for two, and the views never show a reservation. */
final class PendingPlacementsTest {
    private final Ids ids = new Ids(new Random(1));
    private final ClusterView view =
            new ClusterView(Instant.EPOCH, Settings.DEFAULTS, List.of(node("a", 35), node("b", 29)), List.of());
    private final PendingPlacements pending = new PendingPlacements();
    private final List<OperationView> operations = new ArrayList<>();

    @Test
    void createsOfOneRoundGoToDifferentNodesAndStillFindOneWhenProposalsFillAll() {
        PendingPlacements.Round round = nextRound();

        assertThat(Stream.of("u", "v", "w", "x", "y", "z").map(name -> place(round, name)))
                .containsExactly("a", "b", "a", "b", "a", "a");
    }

    @Test
    void aProposalCountsUntilItsCreateHasTakenAStep() {
        place(nextRound(), "v");
        create("v", false);

        assertThat(place(nextRound(), "w")).isEqualTo("b");
        operations.clear();
        create("v", true);
        assertThat(place(nextRound(), "w")).isEqualTo("a");
    }

    @Test
    void aSettledProposalStillCountsForACreateThatReadTheNodesBefore() {
        PendingPlacements.Round early = nextRound();
        place(early, "v");
        create("v", true);
        nextRound();

        assertThat(place(early, "w")).isEqualTo("b");
    }

    @Test
    void anEarlierVolumeOfTheSameNameSettlesNothing() {
        place(nextRound(), "other");
        create("v", true);
        assertThat(place(nextRound(), "v")).isEqualTo("b");
        create("other", true);
        place(nextRound(), "w");

        assertThat(place(nextRound(), "x")).isEqualTo("a");
    }

    private PendingPlacements.Round nextRound() {
        return pending.nextRound(
                operations.size(), Instant.EPOCH, after -> operations.subList((int) after, operations.size()));
    }

    private String place(PendingPlacements.Round round, String name) {
        VolumeSpec spec = new VolumeSpec(Size.gibibytes(10), 1, Map.of(), List.of());
        return pending.place(round, Instant.EPOCH, new VolumeName(name), spec, () -> new Placer(view, ids))
                .get(0)
                .node()
                .toString();
    }

    private void create(String name, boolean stepped) {
        var header = new OperationView.Header(
                OperationId.next(ids),
                operations.size() + 1L,
                OperationKind.CREATE,
                AggregateType.VOLUME,
                name,
                name,
                Actor.ADMIN,
                null,
                Instant.EPOCH);
        var step =
                new OperationView.StepView(Step.CREATE_REPLICAS, OperationView.StepState.RUNNING, Instant.EPOCH, null);
        operations.add(new OperationView(
                header,
                null,
                OperationState.RUNNING,
                null,
                stepped ? List.of(step) : List.of(),
                List.of(),
                null,
                null));
    }

    private NodeFacts node(String name, int gibibytes) {
        DiskFacts disk =
                new DiskFacts(DiskId.next(ids), Size.gibibytes(gibibytes), Size.ZERO, null, VolumeKind.REPLICATED);
        return new NodeFacts(
                new NodeRef(NodeId.next(ids), new NodeName(name)),
                null,
                List.of(),
                null,
                List.of(disk),
                0,
                ClusterView.Intake.OPEN,
                true);
    }
}
