package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeState;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Pid;
import system.harness.SharedCluster;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** Incidents in which a volume had to leave a node that did not answer. */
public final class FailoverCases {
    private static final Size SIZE = Size.mebibytes(8);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.FOUR_NODES;

    private final Cluster cluster = SHARED.get();

    @Test
    void longhorn2848AVolumeMovesOffADeadNodeWithoutItsAnswer() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Node dead = volume.holders().get(0);
        Node next = volume.bystander();
        Ledger ledger = Ledger.filled(volume.attach(dead), SIZE);
        VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger);
        writer.awaitProgress();
        dead.powerOff();
        writer.abort();

        assertThat(Cluster.refusalOf(() -> volume.beginAttach(next))).isEqualTo("volume-attached");
        String uri = volume.move(next);

        assertThat(ledger.lostFlushedWrites(uri)).isEmpty();
        cluster.set("replenishAfterSeconds", 0);
        volume.await("to be healthy without " + dead, info -> info.health() == Health.HEALTHY);
        assertThat(volume.holders()).hasSize(3).doesNotContain(dead);
        assertThat(dead.isRunning()).isFalse();
        volume.detach();
        volume.assertReplicasIdentical();
    }

    @Test
    void cephCsi578TheOldWriterGetsNoAcknowledgementOnceTheVolumeHasMoved() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Node old = volume.bystander();
        Ledger ledger = Ledger.filled(volume.attach(old), SIZE);
        VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger);
        old.kill();
        writer.awaitProgress();
        Pid oldFrontend = old.frontend(volume.info().attachment().id()).orElseThrow();

        String uri = volume.move(volume.holders().get(0));
        Ledger newer = Ledger.filled(uri, SIZE);
        long acknowledged = writer.writes();
        try (VerifyingWriter successor = VerifyingWriter.start(uri, newer)) {
            successor.awaitProgress();
            volume.awaitHealthy();
            successor.awaitProgress();
        }

        assertThat(oldFrontend.isAlive()).isTrue();
        assertThat(writer.writes()).isEqualTo(acknowledged);
        old.start();
        oldFrontend.awaitEnd();
        writer.stop();
        assertThat(writer.writes()).isEqualTo(acknowledged);
        assertThat(writer.errors()).isNotEmpty();
        newer.assertIntact(uri);
    }

    @Test
    void replicasThatAnUncleanStopLeftDifferentAreResynchronisedInPlace() {
        Volume volume = cluster.createVolume("data", Size.mebibytes(16), 3);
        Node client = volume.bystander();
        Ledger ledger = Ledger.filled(volume.attach(client), SIZE);
        List<VolumeInfo.ReplicaInfo> members = volume.info().replicas();
        cluster.set("rebuildsPerNode", 0);
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "write -P 9 10M 4M", "-c", "flush", volume.uri());
        // As writes that reached only some replicas would leave them: one more on the source, and one more on another.
        overwrite(volume.file(members.get(0)), "write -P 1 10M 64k");
        overwrite(volume.file(members.get(2)), "write -P 2 12M 64k");
        client.powerOff();
        client.start();
        volume.await("to be detached", info -> info.state() == VolumeState.DETACHED);
        assertThat(volume.events("volume.detached").get(0).data().path("clean").asBoolean(true))
                .isFalse();

        cluster.set("replenishAfterSeconds", 0);
        cluster.set("rebuildsPerNode", 1);
        volume.awaitHealthy();
        cluster.awaitNoLeaks();

        volume.assertReplicasIdentical();
        assertThat(volume.info().replicas()).isEqualTo(members);
        ledger.assertIntact(volume.attach(client));
    }

    /** Writes past the replica server. That is safe only for blocks that are allocated, since it changes no metadata. */
    private void overwrite(Path layer, String command) {
        cluster.sandbox()
                .run("qemu-io", "--image-opts", "-c", command, "driver=qcow2,file.locking=off,file.filename=" + layer);
    }
}
