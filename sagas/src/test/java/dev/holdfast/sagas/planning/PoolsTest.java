package dev.holdfast.sagas.planning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.LocalLimits;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PoolsTest {
    private static final VolumeSpec LOCAL =
            new VolumeSpec(Size.gibibytes(10), 1, Map.of(), List.of(), VolumeKind.LOCAL);

    private final Scene cluster = new Scene("abc");

    @Test
    void aLocalVolumeGoesToAPoolThoughOtherDisksHaveMoreRoom() {
        DiskId pool = addPool("b", 15);
        Placer placer = cluster.placer();

        assertThat(placer.placeVolume(LOCAL)).extracting(Placement::diskId).containsExactly(pool);
        assertThatThrownBy(() -> placer.placeVolume(LOCAL))
                .hasMessageContaining("a: has no ZFS pool; b: only 5Gi free");
    }

    @Test
    void noReplicaIsPlacedOrRebuiltInAPoolThoughItHasMoreRoom() {
        List<DiskId> pools = List.of(addPool("a", 900), addPool("b", 900), addPool("c", 900));

        assertThat(cluster.placer().placeVolume(Scene.spec(10, 3)))
                .extracting(Placement::diskId)
                .doesNotContainAnyElementsOf(pools);
        assertThat(cluster.placer().placeRebuild(cluster.volume(2, "a").facts()).diskId())
                .isNotIn(pools);
        assertThatThrownBy(() -> cluster.placer().placeVolume(Scene.spec(200, 1)))
                .hasMessageContaining("only 100Gi free");
    }

    @Test
    void aDrainMovesNoLocalVolumeAndSaysWhy() {
        addPool("a", 50);
        addPool("b", 50);
        Scene.Volume volume = cluster.volume(LOCAL, "a");
        cluster.node("a").intake = ClusterView.Intake.DRAINING;

        Plan plan = cluster.plan();

        assertThat(plan.commands()).isEmpty();
        assertThat(plan.waiting()).containsEntry(volume.id, LocalLimits.CANNOT_MOVE);
    }

    private DiskId addPool(String node, int gibibytes) {
        DiskId id = DiskId.next(cluster.ids);
        cluster.node(node)
                .disks
                .add(new ClusterView.DiskFacts(id, Size.gibibytes(gibibytes), Size.ZERO, null, VolumeKind.LOCAL));
        return id;
    }
}
