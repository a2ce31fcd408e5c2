package dev.holdfast.sagas.planning;

import static dev.holdfast.sagas.planning.Scene.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.volume.RepairsView.Setback;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

final class PlacerTest {
    private final Scene scene = new Scene("abcd");

    @Test
    void theEmptiestNodesAreTakenAndEarlierChoicesCount() {
        scene.node("a").setDisk(100, 5, null);
        Placer placer = scene.placer();

        assertThat(nodesOf(placer.placeVolume(spec(10, 2)))).isEqualTo("bc");
        assertThat(nodesOf(placer.placeVolume(spec(10, 2)))).isEqualTo("da");
    }

    @Test
    void anotherPlacersChoicesCanBeCountedIn() {
        Placer placer = scene.placer();
        placer.countIn(scene.placer().placeVolume(spec(10, 2)), Size.gibibytes(10));

        assertThat(nodesOf(placer.placeVolume(spec(10, 2)))).isEqualTo("cd");
    }

    @Test
    void anotherZoneBeatsAnEmptierNodeButZonesNeverStopAPlacement() {
        scene.zone("east", "abc");
        scene.zone("west", "d");
        scene.node("d").setDisk(100, 80, null);

        assertThat(nodesOf(scene.placer().placeVolume(spec(10, 3)))).isEqualTo("adb");
    }

    @Test
    void aNodeNeedsEveryTagThatIsAskedFor() {
        scene.node("b").tags = List.of(new Tag("ssd"));
        scene.node("c").tags = List.of(new Tag("big"), new Tag("fast"), new Tag("ssd"));

        assertThat(nodesOf(scene.placer().placeVolume(spec(10, 1, "ssd", "fast"))))
                .isEqualTo("c");
    }

    @Test
    void aReplicaGoesOnTheRoomiestDiskAndNeverSpansTwo() {
        Scene one = new Scene("a");
        DiskId small = one.node("a").setDisk(40, 0, null);
        DiskId large = one.node("a").addDisk(100, 50, null);
        Placer placer = one.placer();

        assertThatThrownBy(() -> placer.placeVolume(spec(60, 1))).hasMessageContaining("only 50Gi free");
        assertThat(placer.placeVolume(spec(30, 1)).get(0).diskId()).isEqualTo(large);
        assertThat(placer.placeVolume(spec(30, 1)).get(0).diskId()).isEqualTo(small);
    }

    @Test
    void overProvisioningSetsHowMuchMayBePromisedToTheByte() {
        scene.overProvisionPercent = 150;

        assertThat(scene.placer().placeVolume(spec(150, 4))).hasSize(4);
        assertThatThrownBy(() -> scene.placer().placeVolume(spec(151, 1))).hasMessageContaining("only 150Gi free");
    }

    @Test
    void aDiskBelowTheFreeSpaceFloorTakesNothingHoweverLittleIsPromised() {
        Scene one = new Scene("a");
        one.node("a").setDisk(100, 0, 4);
        DiskId atFloor = one.node("a").addDisk(100, 90, 5);

        assertThat(one.placer().placeVolume(spec(1, 1)).get(0).diskId()).isEqualTo(atFloor);
    }

    @Test
    void aRefusalListsEachNodeAndWhy() {
        Scene five = new Scene("abcde");
        List.of("a", "c", "d", "e").forEach(name -> five.node(name).tags = List.of(new Tag("ssd")));
        five.lose("a");
        five.node("c").setDisk(100, 95, null);
        five.node("d").setDisk(100, 0, 1);

        assertThatThrownBy(() -> five.placer().placeVolume(spec(10, 2, "ssd")))
                .hasMessageContainingAll(
                        "2 replicas of 10Gi",
                        "a: unreachable; b: lacks the tags [ssd]; c: only 5Gi free; d: no disk is there that has minFreePercent (5%) really free; e: fits.",
                        "add a node");
        assertThatThrownBy(() -> new Scene("").placer().placeVolume(spec(1, 1)))
                .hasMessageContaining("No node has joined.");
    }

    @Test
    void aRebuildPrefersTheAttachedNodeButNotOverAnotherZone() {
        Scene.Volume volume = scene.volume(2, "a");
        volume.attachedTo = scene.node("d").ref;
        scene.node("d").setDisk(100, 80, null);
        assertThat(rebuildTarget(volume)).isEqualTo("d");

        scene.zone("east", "abd");
        assertThat(rebuildTarget(volume)).isEqualTo("c");
    }

    @Test
    void aRebuildGoesBackToANodeThatFailedOnlyIfNoOtherWillDo() {
        Scene.Volume volume = scene.volume(2, "a");
        volume.add("b", ReplicaState.FAILED, false);
        volume.setback = new Setback(
                1, scene.now, Reason.Code.ORDER_FAILED, scene.node("c").ref.id());

        assertThat(rebuildTarget(volume)).isEqualTo("d");
        scene.lose("d");
        assertThat(rebuildTarget(volume)).isEqualTo("b");
        scene.lose("b");
        assertThat(rebuildTarget(volume)).isEqualTo("c");
    }

    @Property(seed = "1", tries = 300)
    void aVolumeIsPlacedOnDistinctDisksThatFitAcrossAllZonesWheneverThatCanBeDone(
            @ForAll Random random,
            @ForAll @IntRange(min = 1, max = 60) int size,
            @ForAll @IntRange(min = 1, max = 5) int count) {
        Scene cluster = new Scene("abcdefg");
        Map<DiskId, Scene.Node> fitting = new HashMap<>();
        for (Scene.Node node : cluster.nodes.values()) {
            node.zone = new Tag("zone-" + random.nextInt(3));
            node.awaySince = random.nextInt(5) == 0 ? cluster.now : null;
            node.disks.clear();
            for (int disks = random.nextInt(3); disks >= 0; disks--) {
                int reserved = random.nextInt(120);
                int reallyFree = random.nextInt(30);
                DiskId disk = node.addDisk(100, reserved, reallyFree);
                if (node.awaySince == null && reserved + size <= 100 && reallyFree >= 5) {
                    fitting.put(disk, node);
                }
            }
        }

        if (Set.copyOf(fitting.values()).size() < count) {
            assertThatThrownBy(() -> cluster.placer().placeVolume(spec(size, count)))
                    .isInstanceOf(RefusedException.class);
            return;
        }
        List<Placement> placed = cluster.placer().placeVolume(spec(size, count));
        assertThat(placed)
                .hasSize(count)
                .allSatisfy(
                        replica -> assertThat(fitting.get(replica.diskId()).ref).isEqualTo(replica.node()));
        assertThat(placed).extracting(Placement::node).doesNotHaveDuplicates();
        assertThat(zones(placed.stream().map(replica -> fitting.get(replica.diskId()))))
                .isEqualTo(Math.min(count, zones(fitting.values().stream())));
    }

    private String rebuildTarget(Scene.Volume volume) {
        return scene.placer().placeRebuild(volume.facts()).node().toString();
    }

    private static long zones(Stream<Scene.Node> nodes) {
        return nodes.map(node -> node.zone).distinct().count();
    }

    private static String nodesOf(List<Placement> replicas) {
        return replicas.stream().map(replica -> replica.node().toString()).collect(Collectors.joining());
    }
}
