package system.failures;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Pid;
import system.harness.SharedCluster;
import system.harness.VerifyingWriter;
import system.harness.Volume;
import system.snapshots.Content;

/** Healing by difference: what a volume does without one node or the server, and what it copies afterwards. */
public final class CatchUpCases {
    private static final Size SIZE = Size.mebibytes(32);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.THREE_PROXIED_NODES;

    private final Cluster cluster = SHARED.get();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theReplicasOfARestartedNodeCatchUpAndGetOnlyWhatTheyMissed(boolean killed) {
        List<Volume> volumes = List.of(cluster.createVolume("one", SIZE, 3), cluster.createVolume("two", SIZE, 3));
        List<Ledger> ledgers = volumes.stream()
                .map(volume -> Ledger.filled(volume.attach(cluster.node(1)), SIZE))
                .toList();
        List<List<ReplicaId>> before =
                volumes.stream().map(CatchUpCases::replicaIds).toList();
        Node away = cluster.node(2);

        List<VerifyingWriter> writers = List.of(
                VerifyingWriter.start(volumes.get(0).uri(), ledgers.get(0)),
                VerifyingWriter.start(volumes.get(1).uri(), ledgers.get(1)));
        try (VerifyingWriter one = writers.get(0);
                VerifyingWriter two = writers.get(1)) {
            if (killed) {
                away.powerOff();
            } else {
                away.kill();
                away.storageProcesses().forEach(Pid::terminate);
            }
            volumes.forEach(volume -> volume.awaitDropped(away));
            one.awaitProgress();
            two.awaitProgress();
            away.start();
            volumes.forEach(Volume::awaitHealthy);
            writers.forEach(VerifyingWriter::awaitProgress);
        }

        for (int index = 0; index < volumes.size(); index++) {
            Volume volume = volumes.get(index);
            assertThat(replicaIds(volume)).isEqualTo(before.get(index));
            assertThat(total(volume, "copiedBytes"))
                    .isPositive()
                    .isLessThanOrEqualTo(writers.get(index).writes() * 4096);
            volume.assertReplicasHold(ledgers.get(index), 3);
            volume.assertReplicasIdentical();
        }
    }

    @Test
    void volumesGoOnWithoutTheServersHostAndTheLogLaterSaysWhenItFailed() {
        List<Volume> volumes = List.of(cluster.createVolume("one", SIZE, 3), cluster.createVolume("two", SIZE, 3));
        Ledger first = Ledger.filled(volumes.get(0).attach(cluster.node(2)), Size.mebibytes(4));
        Ledger second = Ledger.filled(volumes.get(1).attach(cluster.node(3)), Size.mebibytes(4));
        Instant lost;
        Instant wentOn;

        try (VerifyingWriter one = VerifyingWriter.start(volumes.get(0).uri(), first);
                VerifyingWriter two = VerifyingWriter.start(volumes.get(1).uri(), second)) {
            lost = Instant.now();
            cluster.server().kill();
            cluster.node(1).powerOff();
            one.awaitProgress();
            two.awaitProgress();
            wentOn = Instant.now();
            // Now only the state records know what the second volume's engine has done.
            cluster.node(3).engine().orElseThrow().kill();
            cluster.revive();
            one.awaitProgress();
            two.awaitProgress();
            volumes.forEach(volume -> Await.until(
                    "the catch-up", () -> !volume.events("replica.rejoined").isEmpty()));
        }

        for (Volume volume : volumes) {
            assertThat(volume.events("replica.failed")).anySatisfy(failed -> {
                assertThat(failed.data().path("happenedAt").isTextual()).isTrue();
                assertThat(Instant.parse(failed.data().path("happenedAt").asText()))
                        .isBetween(lost.minusSeconds(1), wentOn);
                assertThat(failed.time()).isAfter(wentOn);
            });
            assertThat(cluster.cli("why", volume.name(), "--at", wentOn).succeed())
                    .contains("has been degraded since", "the control plane was away", "That was recorded at");
            volume.awaitHealthy();
            volume.assertReplicasIdentical();
        }
        volumes.get(0).assertReplicasHold(first, 3);
        volumes.get(1).assertReplicasHold(second, 3);
    }

    @Test
    void aReplicaThatAnEngineLeftBehindIsNotTrustedAloneAndTheVolumeRecoversWithAnother() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(2)), Size.mebibytes(4));
        AttachmentId old = volume.info().attachment().id();
        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            cluster.server().kill();
            cluster.node(1).powerOff();
            writer.awaitProgress();
        }
        cluster.node(2).powerOff();
        cluster.node(3).powerOff();
        cluster.server().start();
        cluster.node(1).start();
        cluster.awaitReachable(cluster.node(1), true);

        OperationInfo move = cluster.api()
                .attach(volume.name(), new AttachRequest(cluster.node(1).name(), old), ChangeOptions.NO_WAIT);

        assertThat(cluster.awaitEnd(move).reason().code()).isEqualTo(Reason.Code.VOLUME_FAULTED);
        volume.awaitFaulted();
        cluster.node(3).start();
        volume.await("to recover", info -> info.health() == Health.DEGRADED);
        assertThat(ledger.lostFlushedWrites(volume.attach(cluster.node(1)))).isEmpty();
        cluster.revive();
        volume.awaitHealthy();
        volume.assertReplicasHold(ledger, 3);
    }

    @Test
    void aMoveComparesOnlyWhatIsInDoubtAndNeverSpreadsDamage() throws IOException {
        List<Volume> volumes =
                List.of(cluster.createVolume("in-doubt", SIZE, 3), cluster.createVolume("settled", SIZE, 3));
        for (Volume volume : volumes) {
            volume.attach(cluster.node(1));
            new Content(volume).io("write -P 7 0 32M");
        }
        Await.until("the marks to be cleared", () -> volumes.stream().noneMatch(Volume::hasRegionsInDoubt));
        new Content(volumes.get(0)).io("write -P 7 4k 4k");
        for (Volume volume : volumes) {
            zeroFirstBlock(volume.file(volume.info().replicas().get(0)));
        }

        // The old node does not stop its engine in time, so that one is fenced with whole regions marked.
        Hold stops = cluster.proxy().holdOrders(AgentProxy.ofType(Order.StopAttachment.class));
        volumes.stream()
                .map(volume -> volume.beginMove(cluster.node(2)))
                .toList()
                .forEach(cluster::succeed);
        stops.release();
        volumes.forEach(Volume::awaitHealthy);

        assertThat(damaged(volumes.get(0))).containsExactly(false, false, false);
        assertThat(total(volumes.get(0), "comparedBytes")).isLessThan(SIZE.bytes());
        assertThat(damaged(volumes.get(1))).containsExactly(true, false, false);
        assertThat(total(volumes.get(1), "comparedBytes")).isZero();
    }

    @Test
    void aMoveFromANodeThatAnswersLeavesNothingInDoubtSoDamageCannotWinATie() throws IOException {
        List<Volume> volumes = List.of(cluster.createVolume("one", SIZE, 2), cluster.createVolume("other", SIZE, 2));
        for (Volume volume : volumes) {
            volume.attach(volume.holders().get(1));
            new Content(volume).io("write -P 7 0 4M");
            zeroFirstBlock(volume.file(volume.info().replicas().get(0)));
        }

        volumes.stream()
                .map(volume -> volume.beginMove(volume.holders().get(0)))
                .toList()
                .forEach(cluster::succeed);

        for (Volume volume : volumes) {
            volume.awaitHealthy();
            assertThat(damaged(volume)).containsExactly(true, false);
            assertThat(total(volume, "comparedBytes")).isZero();
        }
    }

    @Test
    void aCatchUpAfterADetachLeavesTheBlocksThatNobodyWrote() throws IOException {
        cluster.cli("node", "cordon", "node-3").succeed();
        List<Volume> volumes = List.of(cluster.createVolume("one", SIZE, 2), cluster.createVolume("other", SIZE, 2));
        cluster.cli("node", "uncordon", "node-3").succeed();
        for (Volume volume : volumes) {
            volume.attach(cluster.node(1));
            new Content(volume).io("write -P 7 0 4M");
            volume.detach();
            volume.attach(cluster.node(1));
        }
        List<Path> good = volumes.stream()
                .map(volume -> volume.file(volume.replicaOn(cluster.node(2))))
                .toList();
        cluster.node(2).powerOff();
        for (Volume volume : volumes) {
            new Content(volume).io("write -P 8 1M 1M");
            zeroFirstBlock(volume.file(volume.replicaOn(cluster.node(1))));
            volume.detach();
        }

        cluster.node(2).start();
        volumes.forEach(volume -> volume.attach(cluster.node(1)));
        volumes.forEach(Volume::awaitHealthy);

        volumes.forEach(Volume::detach);
        good.forEach(layer ->
                cluster.sandbox().run("qemu-io", "-r", "-U", "-c", "read -P 7 0 1M", "-c", "read -P 8 1M 1M", layer));
    }

    @Test
    void withANodeAwaySnapshotsExpansionsAndExportsGoAheadAndItsReplicasCatchUp() {
        Size larger = Size.mebibytes(48);
        Content attached = new Content(cluster.createVolume("attached", SIZE, 3));
        Content detached = new Content(cluster.createVolume("detached", SIZE, 3));
        List<Content> both = List.of(attached, detached);
        for (Content content : both) {
            content.volume().attach(cluster.node(1));
            content.io("write -P 1 0 2M");
            content.snapshot("gone");
            content.io("write -P 2 1M 2M");
            content.snapshot("kept");
            content.io("write -P 3 2M 2M");
        }
        detached.volume().detach();
        List<List<ReplicaId>> before =
                both.stream().map(content -> replicaIds(content.volume())).toList();
        Node away = cluster.node(2);
        away.powerOff();
        cluster.awaitReachable(away, false);

        attached.io("write -P 4 3M 1M", "discard 0 1M");
        Path image = cluster.sandbox().root().resolve("exported.raw");
        cluster.cli("volume", "export", "detached", image, "--format", "raw", "--force")
                .succeed();
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "read -P 3 2M 2M", image);
        for (Content content : both) {
            content.snapshot("small");
            content.delete("gone");
            cluster.succeed(content.beginExpand(larger));
        }
        attached.io("write -P 5 40M 1M", "write -P 6 3M 4k");
        attached.snapshot("large");
        attached.io("write -P 7 3M 8k");
        String now = attached.asRead();

        away.start();

        for (Content content : both) {
            content.volume().awaitHealthy();
            Await.until(
                    "the export's snapshot to go",
                    () -> content.names().stream().noneMatch(name -> name.startsWith("snap-")));
            assertThat(replicaIds(content.volume())).isEqualTo(before.get(both.indexOf(content)));
            assertThat(content.replicaSizes()).hasSize(3).containsOnly(larger.bytes());
            content.names().forEach(content::onReplicas);
        }
        assertThat(attached.onReplicas()).isEqualTo(now);
        detached.onReplicas();
    }

    /** In the file, behind the replica server's back. */
    private void zeroFirstBlock(Path layer) throws IOException {
        JsonNode map =
                Json.read(cluster.sandbox().run("qemu-img", "map", "-U", "--output=json", layer), JsonNode.class);
        try (RandomAccessFile file = new RandomAccessFile(layer.toFile(), "rw")) {
            file.seek(map.get(0).path("offset").asLong());
            file.write(new byte[4096]);
        }
    }

    private List<Boolean> damaged(Volume volume) {
        return volume.info().replicas().stream()
                .map(replica -> cluster.sandbox()
                        .run("qemu-io", "-r", "-U", "-c", "read -v 0 1", volume.file(replica))
                        .startsWith("00000000:  00"))
                .toList();
    }

    private static long total(Volume volume, String field) {
        return volume.events("replica.copied").stream()
                .mapToLong(event -> event.data().path(field).asLong())
                .sum();
    }

    private static List<ReplicaId> replicaIds(Volume volume) {
        return volume.info().replicas().stream().map(VolumeInfo.ReplicaInfo::id).toList();
    }
}
