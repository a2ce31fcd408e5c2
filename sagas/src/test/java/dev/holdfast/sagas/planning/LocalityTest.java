package dev.holdfast.sagas.planning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.StartMove;
import dev.holdfast.commands.VolumeCommand.TrimReplica;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.volume.RepairsView.Setback;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

final class LocalityTest {
    private final Scene scene = new Scene("abcdef");

    @Test
    void nothingMovesForAVolumeThatDoesNotAskOrIsDetached() {
        scene.volume(2, "ab").attachedTo = scene.node("c").ref;
        following(scene, "ab");

        assertThat(scene.plan().commands()).isEmpty();
    }

    @Test
    void aNodeThatDoesNotFitGetsNoReplicaAndNeitherDoesAnother() {
        Scene.Volume volume = following(scene, "ab");
        volume.attachedTo = scene.node("c").ref;
        scene.node("c").setDisk(100, 95, null);

        assertThat(scene.plan().commands()).isEmpty();
        assertThat(scene.plan().waiting().get(volume.id)).contains("only 5Gi free");
    }

    @Test
    void aMoveThatKeepsFailingIsGivenUpUntilTheVolumeGoesElsewhere() {
        Scene.Volume volume = following(scene, "ab");
        volume.attachedTo = scene.node("c").ref;
        volume.setback = new Setback(3, scene.now, Reason.Code.ORDER_FAILED, volume.attachedTo.id());
        scene.pass(3600);
        assertThat(scene.plan().commands()).isEmpty();

        volume.attachedTo = scene.node("d").ref;
        assertThat(scene.plan().commands()).singleElement().isInstanceOf(StartMove.class);
    }

    /** Longhorn 4761. */
    @Property(seed = "1", tries = 300)
    void oneMoveBringsAReplicaToTheAttachedNodeAndCostsNoZone(
            @ForAll Random random, @ForAll @IntRange(min = 1, max = 5) int count) {
        Scene cluster = new Scene("abcdef");
        cluster.nodes.values().forEach(node -> node.zone = new Tag("zone-" + random.nextInt(3)));
        Scene.Volume volume = following(cluster, "abcde".substring(0, count));
        volume.attachedTo = cluster.node("f").ref;
        long zones = zones(cluster, volume);

        assertThat(((StartMove) only(cluster)).target().node()).isEqualTo(volume.attachedTo);
        cluster.pass(1);
        volume.add("f", ReplicaState.IN_SYNC, false);
        TrimReplica trim = (TrimReplica) only(cluster);
        volume.replicas.removeIf(replica -> replica.id().equals(trim.replicaId()));

        assertThat(cluster.plan().commands()).isEmpty();
        assertThat(volume.facts().inSyncNodes()).hasSize(count).contains(volume.attachedTo);
        assertThat(zones(cluster, volume)).isGreaterThanOrEqualTo(zones);
    }

    private static Scene.Volume following(Scene cluster, String nodes) {
        Map<String, String> labels = Map.of(VolumeSpec.LOCALITY_LABEL, "Best-Effort");
        return cluster.volume(new VolumeSpec(Size.gibibytes(10), nodes.length(), labels, List.of()), nodes);
    }

    private static VolumeCommand only(Scene cluster) {
        List<VolumeCommand> commands = cluster.plan().commands();
        assertThat(commands).hasSize(1);
        return commands.get(0);
    }

    private static long zones(Scene cluster, Scene.Volume volume) {
        return volume.facts().inSyncNodes().stream()
                .map(node -> cluster.node(node.name().value()).zone)
                .distinct()
                .count();
    }
}
