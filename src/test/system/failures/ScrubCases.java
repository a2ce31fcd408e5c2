package system.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.ScrubRequest;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.scrub.ScrubResult;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeCondition;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.FileTree;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Program;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;
import system.snapshots.Content;

/** Damage is done in the replicas' files, behind Holdfast's back, and judged by what plain {@code qemu-img} reads there. */
public final class ScrubCases {
    /** It ends within a block. */
    private static final Size SIZE = new Size((16 << 20) + 512);

    private static final long MIB = 1 << 20;
    private static final int BLOCK = 4096;

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.THREE_PROXIED_NODES;

    private final Cluster cluster = SHARED.get();

    @Test
    void aMajorityMendsEachBlockInSnapshotsAndVolumesAttachedOrNot() {
        Content attached = withSnapshot("attached", 3);
        Content detached = withSnapshot("detached", 3);
        List<Content> both = List.of(attached, detached);
        detached.volume().detach();
        String snapshot = detached.onReplicas("old");
        String top = detached.onReplicas();
        for (Content content : both) {
            damage(content, 0, 0, 8 * MIB);
            damage(content, 1, 0, 8 * MIB + BLOCK);
            damage(content, 2, 0, 10 * MIB);
            damage(content, 0, 1, 10 * MIB + BLOCK);
            damage(content, 1, 1, 16 * MIB);
        }
        Ledger ledger = new Ledger(Size.mebibytes(2));

        try (VerifyingWriter writer = VerifyingWriter.start(attached.volume().uri(), ledger, Duration.ZERO)) {
            writer.awaitProgress();
            both.stream().map(this::beginScrub).toList().forEach(cluster::succeed);
            writer.awaitProgress();
        }

        assertThat(detached.onReplicas()).isEqualTo(top);
        attached.volume().assertReplicasHold(ledger, 3);
        attached.onReplicas();
        attached.io("read -P 1 8M 2M", "read -P 2 10M 2M", "read -P 2 16M 512");
        for (Content content : both) {
            assertThat(content.onReplicas("old")).isEqualTo(snapshot);
            assertThat(content.volume().info().health()).isEqualTo(Health.HEALTHY);
            assertThat(content.volume().info().lastScrub().mendedBytes().bytes())
                    .isEqualTo(4 * BLOCK + 512);
            assertThat(content.volume().events("scrub.damage-mended"))
                    .extracting(
                            event -> event.data().at("/node/name").asText(),
                            event -> event.data().path("snapshot").textValue(),
                            event -> event.data().at("/ranges/0/offset").asLong())
                    .containsExactlyInAnyOrder(
                            tuple(nodeOf(content, 0), "old", 8 * MIB),
                            tuple(nodeOf(content, 1), "old", 8 * MIB + BLOCK),
                            tuple(nodeOf(content, 2), "old", 10 * MIB),
                            tuple(nodeOf(content, 0), null, 10 * MIB + BLOCK),
                            tuple(nodeOf(content, 1), null, 16 * MIB));
        }
        assertThat(cluster.cli("volume", "scrub", "detached").succeed()).contains("no damage");
        JsonNode clean = detached.volume().events("scrub.completed").get(1).data();
        assertThat(clean.path("hashedBytes").asLong()).isEqualTo(3 * (6 * MIB + 512));
        assertThat(clean.path("fetchedBytes").asLong()).isBetween(1L, 10_000L);
    }

    @Test
    void twoReplicasThatDifferAreLeftAloneEvenOnceOneIsCopiedUntilTheOperatorNamesOne() {
        Content scrubbed = withSnapshot("scrubbed", 2);
        Content rebuilt = withSnapshot("rebuilt", 2);
        List<Content> both = List.of(scrubbed, rebuilt);
        String top = scrubbed.onReplicas();
        both.forEach(content -> damage(content, 0, 1, 10 * MIB));
        // Whichever of the two the rebuild fetches the snapshot from, it copies damage that the volume itself hides.
        damage(rebuilt, 0, 0, 11 * MIB);
        damage(rebuilt, 1, 0, 11 * MIB + BLOCK);

        assertThat(cluster.cli("volume", "scrub", "scrubbed").succeed()).contains("4Ki in dispute", "--prefer");
        Path image = cluster.sandbox().root().resolve("disputed.img");
        Program export = cluster.cli("volume", "export", "scrubbed", image);
        assertThat(export.awaitExit()).isEqualTo(1);
        assertThat(export.output()).contains("no replica is known to be right", "holdfast volume scrub scrubbed");
        assertThat(image).doesNotExist();
        assertThat(cluster.server().http().get("/q/metrics").body())
                .containsPattern("(?m)^holdfast_volumes_in_dispute 1");
        assertThat(cluster.server().http().get("/v1/metrics").body())
                .contains("holdfast_volume_scrub_disputed_bytes{volume=\"scrubbed\"} 4096");
        for (Content content : both) {
            content.volume().setReplicaCount(3);
            cluster.succeed(Await.present(
                    "a rebuild",
                    () -> content.volume().operations(OperationKind.REBUILD).stream()
                            .findFirst()));
        }
        for (Content content : both) {
            content.volume().move(cluster.node(nodeOf(content, 1).equals("node-1") ? 2 : 1));
            content.volume()
                    .await(
                            "to be resynchronised",
                            info -> info.replicas().stream().noneMatch(VolumeInfo.ReplicaInfo::resyncing));
            scrub(content);

            assertThat(content.volume().info().health()).isEqualTo(Health.DEGRADED);
            assertThat(content.volume().info().conditions())
                    .extracting(VolumeCondition::code)
                    .containsExactly(VolumeCondition.Code.DATA_IN_DISPUTE);
            assertThat(IntStream.range(0, 3).mapToObj(replica -> isDamaged(content, replica, 1, 10 * MIB)))
                    .containsExactly(true, false, true);
        }
        assertThat(isDamaged(rebuilt, 1, 0, 11 * MIB)).isFalse();
        assertThat(isDamaged(rebuilt, 0, 0, 11 * MIB + BLOCK)).isFalse();

        for (Content content : both) {
            cluster.cli("volume", "scrub", content.volume().name(), "--prefer", nodeOf(content, 1))
                    .succeed();

            assertThat(content.onReplicas()).isEqualTo(top);
            content.onReplicas("old");
            assertThat(content.volume().info().health()).isEqualTo(Health.HEALTHY);
        }
    }

    @Test
    void exportsAndClonesReadOnlyReplicasThatAMajorityOrAStoredHashSupports() {
        Content voted = withSnapshot("voted", 3);
        Content hashed = withSnapshot("hashed", 2);
        Content tied = withSnapshot("tied", 2);
        String snapshot = voted.onReplicas("old");
        scrub(hashed);
        List<OperationInfo> clones = new ArrayList<>();
        for (Content content : List.of(voted, hashed, tied)) {
            damage(content, 0, 0, 10 * MIB);
            // Each starts at another replica.
            IntStream.range(0, 3)
                    .forEach(number -> clones.add(
                            content.beginClone("old", content.volume().name() + "-" + number, SIZE, 1)));
        }

        for (OperationInfo clone : clones.subList(0, 6)) {
            cluster.succeed(clone);
        }
        for (OperationInfo clone : clones.subList(6, 9)) {
            assertThat(cluster.awaitEnd(clone).reason().code()).isEqualTo(Reason.Code.SOURCE_DAMAGED);
        }
        assertThat(cluster.api().volumes().stream()
                        .filter(volume -> volume.name().value().matches("(voted|hashed)-.")))
                .hasSize(6)
                .allSatisfy(clone -> assertThat(
                                new Content(cluster.volume(clone.name().value())).onReplicas())
                        .isEqualTo(snapshot));
        hashed.volume()
                .await("to be mended", info -> info.lastScrub().mendedBytes().bytes() > 0);
        assertThat(hashed.onReplicas("old")).isEqualTo(snapshot);
        tied.volume().await("to show its dispute", info -> info.health() == Health.DEGRADED);
        cluster.cli("volume", "export", "tied", cluster.sandbox().root().resolve("tied.img"))
                .succeed();
    }

    @Test
    void damageThatArisesWhileASnapshotIsCopiedFailsTheCopyAndIsMended() {
        Content cloned = withSnapshot("cloned", 3);
        Content exported = withSnapshot("exported", 3);
        String snapshot = exported.onReplicas("old");
        Path image = cluster.sandbox().root().resolve("exported.img");
        Content alone = withSnapshot("alone", 1);
        Hold fills = cluster.proxy().holdOrders(AgentProxy.ofType(Order.FillReplica.class));
        List<OperationInfo> clones = List.of(
                damagingTheSource(cloned, () -> cloned.beginClone("old", "copy", null, 2)),
                damagingTheSource(alone, () -> alone.beginClone(null, "lone-copy", null, 1)));
        alone.volume().setReplicaCount(2);
        alone.volume()
                .await(
                        "to have a second replica",
                        info -> alone.volume().replicas(ReplicaState.IN_SYNC).size() == 2);
        CompletableFuture<Program> export = damagingTheSource(
                exported,
                () -> CompletableFuture.supplyAsync(() -> cluster.cli("volume", "export", "exported@old", image)));
        fills.release();

        assertThat(clones)
                .extracting(clone -> cluster.awaitEnd(clone).reason().code())
                .containsOnly(Reason.Code.SOURCE_DAMAGED);
        assertThat(export.join().output()).contains("was damaged while it was read");
        assertThat(image).doesNotExist();
        for (Content content : List.of(cloned, exported)) {
            content.volume().await("to be mended", info -> info.lastScrub() != null && info.health() == Health.HEALTHY);
            assertThat(content.onReplicas("old")).isEqualTo(snapshot);
        }

        // Nothing shows where the single replica is damaged, and a copy of it is no evidence.
        alone.volume().await("to be scrubbed", info -> info.lastScrub() != null);
        scrub(alone);
        assertThat(alone.volume().info().lastScrub().disputedBytes()).isEqualTo(SIZE);
        assertThat(cluster.awaitEnd(alone.beginClone("old", "retried", null, 1))
                        .reason()
                        .code())
                .isEqualTo(Reason.Code.SOURCE_DAMAGED);
        cluster.cli("volume", "scrub", "alone", "--prefer", nodeOf(alone, 0)).succeed();
        alone.volume().awaitHealthy();
        cluster.succeed(alone.beginClone("old", "accepted", null, 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"raw", "qcow2"})
    void anExportFailsOnDamageThatLastsOnlyWhileItIsRead(String format) {
        Content content = withSnapshot("passing", 1);
        Path image = cluster.sandbox().root().resolve("passing." + format);
        Hold serve = cluster.proxy().holdOrders(AgentProxy.ofType(Order.ServeSnapshot.class));
        CompletableFuture<Program> export =
                CompletableFuture.supplyAsync(() -> cluster.cli("volume", "export", "passing", image));
        serve.await(1);
        Hold recheck = cluster.proxy().holdOrders(AgentProxy.ofType(Order.CheckSnapshot.class));
        damage(content, 0, 0, 8 * MIB);
        serve.release();
        recheck.await(1);
        overwrite(content, 0, 0, 8 * MIB, 1);
        recheck.release();

        assertThat(export.join().output()).contains("The copy differs from the snapshot");
        assertThat(image).doesNotExist();
        cluster.cli("volume", "export", "passing", image).succeed();
        cluster.sandbox().run("qemu-io", "-r", "-f", format, "-c", "read -P 1 8M 2M", image);
    }

    @Test
    void aCopyOfTheVolumeGoesByTheStoredHashesOfTheSnapshotsThatShowThrough() {
        Content outvoted = withSnapshot("outvoted", 3);
        Content single = withSnapshot("single", 1);
        String right = outvoted.onReplicas();
        scrub(outvoted);
        scrub(single);
        damage(outvoted, 0, 0, 8 * MIB);
        damage(outvoted, 1, 0, 8 * MIB);
        damage(single, 0, 0, 8 * MIB);

        OperationInfo refused = single.beginClone(null, "refused", null, 1);
        cluster.succeed(outvoted.beginClone(null, "copy", null, 1));

        assertThat(new Content(cluster.volume("copy")).onReplicas()).isEqualTo(right);
        assertThat(cluster.awaitEnd(refused).reason().code()).isEqualTo(Reason.Code.SOURCE_DAMAGED);
        single.volume()
                .await(
                        "to show its dispute",
                        info -> info.lastScrub().disputedBytes().bytes() > 0);
        // A small write copies the damage into the volume.
        single.io("write -P 3 8200k 4k");
        assertThat(cluster.awaitEnd(single.beginClone(null, "touched", null, 1))
                        .reason()
                        .code())
                .isEqualTo(Reason.Code.SOURCE_DAMAGED);
        single.io("write -P 3 8M 64k");
        single.delete("old");
        cluster.succeed(single.beginClone(null, "rewritten", null, 1));
    }

    @Test
    void aLargerCloneMatchesASnapshotThatEndsWithinAChunk() {
        Content content = withSnapshot("odd", 2);
        content.snapshot("tail");

        cluster.succeed(content.beginClone("tail", "copy", Size.mebibytes(32), 2));

        Content copy = new Content(cluster.volume("copy"));
        copy.volume().attach(cluster.node(1));
        copy.io("read -P 2 16M 512", "read -P 0 16777728 1M");
    }

    @Test
    void aDrainChecksTheSnapshotsThatItHasCopiedBeforeItDeletesAReplica() {
        Node leaver = cluster.node(2);
        cluster.cli("node", "cordon", "node-3").succeed();
        List<Content> both = List.of(withSnapshot("one", 2), withSnapshot("other", 2));
        cluster.cli("node", "uncordon", "node-3").succeed();
        String snapshot = both.get(0).onReplicas("old");
        for (Content content : both) {
            content.volume().detach();
            scrub(content);
            // The volume hides both. Whichever replica is copied, only the other has one of the chunks.
            damage(content, 0, 0, 10 * MIB);
            damage(content, 1, 0, 11 * MIB);
        }
        cluster.set("replenishAfterSeconds", 0);

        cluster.cli("node", "drain", leaver).succeed();

        for (Content content : both) {
            assertThat(content.volume().holders()).hasSize(2).doesNotContain(leaver);
            assertThat(content.onReplicas("old")).isEqualTo(snapshot);
        }
        cluster.cli("node", "uncordon", leaver).succeed();
    }

    @Test
    void storedHashesOutliveMergesRevertsAndRebuildsAndOutvoteAnyMajority() {
        cluster.set("replenishAfterSeconds", 0);
        Content content = withSnapshot("data", 1);
        Volume volume = content.volume();
        content.snapshot("new");
        String snapshot = content.onReplicas("new");
        volume.detach();
        scrub(content);
        content.delete("old");
        cluster.succeed(content.beginRevert("new"));
        volume.setReplicaCount(3);
        volume.await(
                "to have three replicas",
                info -> info.health() == Health.HEALTHY && info.replicas().size() == 3);
        volume.removeReplica(volume.info().replicas().get(0).id());
        volume.awaitHealthy();
        damage(content, 0, 0, 8 * MIB);
        damage(content, 1, 0, 8 * MIB);

        scrub(content);

        assertThat(content.onReplicas("new")).isEqualTo(snapshot);
        assertThat(content.onReplicas()).isEqualTo(snapshot);
        assertThat(volume.events("scrub.damage-mended"))
                .extracting(event -> event.data().path("evidence").asText())
                .containsExactly("stored-hash", "stored-hash");

        volume.setReplicaCount(1);
        volume.awaitHealthy();
        damage(content, 0, 0, 9 * MIB);
        scrub(content);
        assertThat(volume.info().lastScrub().disputedBytes().bytes()).isEqualTo(64 << 10);
        cluster.cli("volume", "scrub", "data", "--prefer", nodeOf(content, 0)).succeed();
        scrub(content);
        assertThat(volume.info().health()).isEqualTo(Health.HEALTHY);

        content.delete("new");
        assertThat(FileTree.children(content.chains().get(0).get(0).getParent()))
                .noneMatch(file -> file.toString().matches(".*(hashes|report)"));
    }

    @Test
    void aThrottledScrubShowsProgressAndGivesWayToEverythingElse() {
        cluster.set("replenishAfterSeconds", 0);
        Content content = withSnapshot("data", 2);
        Volume volume = content.volume();
        content.io("write -P 3 0 8M");
        volume.detach();
        cluster.set("rebuildMiBPerSecond", 1);
        OperationInfo scrub = beginScrub(content);
        Await.until(
                "progress",
                () -> cluster.api().operation(scrub.id(), Duration.ZERO),
                now -> now.progress() != null && now.progress().copiedBytes().bytes() > 0);

        content.snapshot("detached");
        volume.attach(cluster.node(1));
        content.snapshot("attached");
        cluster.succeed(content.beginExpand(Size.mebibytes(32)));
        content.delete("detached");
        volume.detach();
        volume.setReplicaCount(3);
        volume.awaitRunning(OperationKind.REBUILD);
        assertThat(cluster.api().operation(scrub.id(), Duration.ZERO).state()).isEqualTo(OperationState.RUNNING);
        cluster.set("rebuildMiBPerSecond", 0);

        cluster.succeed(scrub);
        assertThat(volume.awaitHealthy().lastScrub())
                .returns(scrub.id(), ScrubResult::operationId)
                .returns("no damage", ScrubResult::describe);
        content.onReplicas();
    }

    /** The snapshot has ones from 8 MiB to 12 MiB. The volume has twos over half of those, and in its last sector. */
    private Content withSnapshot(String name, int replicas) {
        Content content = new Content(cluster.createVolume(name, SIZE, replicas));
        content.volume().attach(content.volume().holders().get(0));
        content.io("write -P 1 8M 4M");
        content.snapshot("old");
        content.io("write -P 2 10M 2M", "write -P 2 16M 512");
        return content;
    }

    private OperationInfo beginScrub(Content content) {
        return cluster.api().scrub(content.volume().name(), new ScrubRequest(null), ChangeOptions.NO_WAIT);
    }

    private void scrub(Content content) {
        cluster.succeed(beginScrub(content));
    }

    private static String nodeOf(Content content, int replica) {
        return content.volume().holders().get(replica).name().value();
    }

    /** Between the check and the serving. Nothing slow happens meanwhile, or the server would turn to another replica. */
    private <T> T damagingTheSource(Content content, Supplier<T> beginCopy) {
        VolumeId id = content.volume().info().id();
        Hold serve = cluster.proxy()
                .holdOrders(AgentProxy.ofType(Order.ServeSnapshot.class)
                        .and(delivery -> delivery.order().volumeId().equals(id)));
        T copy = beginCopy.get();
        ReplicaId source = ((Order.ServeSnapshot) serve.await().order()).replicaId();
        int index = content.volume().replicas(ReplicaState.IN_SYNC).stream()
                .map(replica -> replica.id())
                .toList()
                .indexOf(source);
        damage(content, index, 0, 8 * MIB);
        serve.release();
        return copy;
    }

    private void damage(Content content, int replica, int layer, long offset) {
        overwrite(content, replica, layer, offset, 0xbd);
    }

    /** Rot leaves the file's time as it was. */
    private void overwrite(Content content, int replica, int layer, long offset, int value) {
        Path file = content.chains().get(replica).get(layer);
        JsonNode extent = Json.read(
                        cluster.sandbox()
                                .run(
                                        "qemu-img",
                                        "map",
                                        "-U",
                                        "--output=json",
                                        "--start-offset",
                                        offset,
                                        "--max-length",
                                        512,
                                        file),
                        JsonNode.class)
                .get(0);
        assertThat(extent.path("depth").asInt()).isZero();
        Unchecked.run(() -> {
            FileTime time = Files.getLastModifiedTime(file);
            try (RandomAccessFile raw = new RandomAccessFile(file.toFile(), "rw")) {
                raw.seek(extent.get("offset").asLong());
                raw.write(value);
            }
            Files.setLastModifiedTime(file, time);
        });
    }

    private boolean isDamaged(Content content, int replica, int layer, long offset) {
        return cluster.sandbox()
                .run(
                        "qemu-io",
                        "-r",
                        "-U",
                        "-c",
                        "read -v " + offset + " 1",
                        content.chains().get(replica).get(layer))
                .contains(":  bd");
    }
}
