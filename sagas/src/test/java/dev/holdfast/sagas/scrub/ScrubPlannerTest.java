package dev.holdfast.sagas.scrub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.VolumeCommand.StartScrub;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.scrub.ScrubResult;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.volume.RepairsView;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.ScrubsView;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ScrubPlannerTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    private final Ids ids = new Ids(new Random(1));
    private final List<NodeRef> nodes = IntStream.range(0, 4)
            .mapToObj(index -> new NodeRef(NodeId.next(ids), new NodeName("node-" + index)))
            .toList();

    @Test
    void theLongestOverdueGoFirstAndEachNodeTakesPartInOne() {
        VolumeView old = volume(ScrubsView.NONE, 20, 0, 1);
        VolumeView older = volume(ScrubsView.NONE, 30, 1, 2);
        VolumeView apart = volume(ScrubsView.NONE, 8, 3);
        VolumeView young = volume(ScrubsView.NONE, 6, 0);

        assertThat(plan(old, older, apart, young)).containsExactly(older.id(), apart.id());
        assertThat(plan(old, volume(new ScrubsView(OperationId.next(ids), null, null, List.of(), null, null), 30, 1)))
                .isEmpty();
        assertThat(ScrubPlanner.plan(NOW, Settings.DEFAULTS, nodes.subList(0, 1), List.of(old)))
                .isEmpty();
        assertThat(ScrubPlanner.plan(NOW, new Settings(5, 0, 600, 100, 5, null, 0, null, null), nodes, List.of(old)))
                .isEmpty();
    }

    /** The times are hours ago. */
    @ParameterizedTest
    @CsvSource({
        "167,  ,      ,   , false",
        "168,  ,      ,   , true",
        "200, 0, false,   , false",
        "  5, 1, false,   , true",
        "200, 9, true,    , false",
        "  5,  ,      ,  4, true",
        "  5,  ,      ,  6, false"
    })
    void aVolumeIsDueAfterThePeriodOrAFailureOrANewDispute(
            int finished, Integer stopped, Boolean cancelled, Integer disputed, boolean due) {
        ScrubsView scrubs = new ScrubsView(
                null,
                new ScrubResult(OperationId.next(ids), ago(finished), Size.ZERO, Size.ZERO, Size.ZERO),
                stopped == null ? null : new ScrubsView.Stop(ago(stopped), cancelled),
                disputed == null ? List.of() : List.of(new ByteRange(0, 1)),
                disputed == null ? null : ago(disputed),
                null);

        assertThat(plan(volume(scrubs, 30, 0))).hasSize(due ? 1 : 0);
    }

    private List<VolumeId> plan(VolumeView... volumes) {
        return ScrubPlanner.plan(NOW, Settings.DEFAULTS, nodes, List.of(volumes)).stream()
                .map(StartScrub::volumeId)
                .toList();
    }

    private static Instant ago(int hours) {
        return NOW.minus(Duration.ofHours(hours));
    }

    private VolumeView volume(ScrubsView scrubs, int days, int... on) {
        List<ReplicaView> replicas = IntStream.of(on)
                .mapToObj(node -> new ReplicaView(
                        new Placement(ReplicaId.next(ids), nodes.get(node), DiskId.next(ids)),
                        ReplicaState.IN_SYNC,
                        false,
                        NOW))
                .toList();
        VolumeSpec spec = new VolumeSpec(Size.mebibytes(1), on.length, Map.of(), List.of());
        RepairsView repairs = new RepairsView(List.of(), null, null, null, null);
        return new VolumeView(
                VolumeId.next(ids),
                new VolumeName("data"),
                ago(24 * days),
                1,
                spec,
                VolumeState.DETACHED,
                Health.HEALTHY,
                null,
                Epoch.FIRST,
                null,
                replicas,
                List.of(),
                repairs,
                null,
                null,
                null,
                scrubs,
                null);
    }
}
