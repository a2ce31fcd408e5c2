package system.snapshots;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeCondition;
import dev.holdfast.commands.volume.VolumeState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.NbdClient;
import system.harness.Node;
import system.harness.Program;
import system.harness.SharedCluster;
import system.harness.Together;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** Expansion, snapshots, reverts and clones, judged by their bytes. */
final class SnapshotsIT {
    private static final Size SIZE = Size.mebibytes(8);
    private static final Size LARGER = Size.mebibytes(24);

    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(4).proxied());

    private final Cluster cluster = SHARED.get();

    @Test
    void snapshotsUnderWritersAreTheSamePointOnEveryReplicaAndMergeUnderThem() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Content content = new Content(volume);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), Size.mebibytes(4));
        long epoch = volume.info().epoch().value();
        Map<String, String> taken = new HashMap<>();
        Program storm = storm(volume);
        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger, Duration.ofMillis(1))) {
            for (String name : List.of("a", "b", "c", "d")) {
                writer.awaitProgress();
                content.snapshot(name);
                taken.put(name, content.onReplicas(name));
            }
            assertThat(Set.copyOf(taken.values())).hasSize(4);
            for (String name : List.of("b", "a", "d")) {
                content.delete(name);
                writer.awaitProgress();
                assertThat(content.onReplicas("c")).isEqualTo(taken.get("c"));
            }
            assertThat(storm.isAlive()).as(storm.output()).isTrue();
        } finally {
            storm.process().destroyForcibly();
        }

        assertThat(volume.info().epoch().value()).as("no engine was replaced").isEqualTo(epoch);
        assertThat(content.restored("c")).isEqualTo(taken.get("c"));
        ledger.assertIntact(volume.uri());
        volume.detach();
        String now = content.onReplicas();
        assertThat(content.usedBytes()).isGreaterThan(SIZE.bytes() * 5 / 4);
        content.delete("c");
        assertThat(content.onReplicas()).isEqualTo(now);
        assertThat(content.usedBytes()).as("the space came back").isLessThan(SIZE.bytes() * 9 / 8);
        ledger.assertIntact(volume.attach(cluster.node(2)));
    }

    @Test
    void theAddedPartReadsRightWhileASmallerSnapshotIsMerged() throws IOException {
        Size before = Size.mebibytes(64);
        Volume volume = cluster.createVolume("data", before, 2);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        content.io("write -P 1 0 64M");
        volume.detach();
        content.snapshot("small");
        cluster.succeed(content.beginExpand(Size.mebibytes(1024)));
        volume.attach(cluster.node(1));
        content.io("write -P 2 65M 64k");
        byte[] holeThenData = new byte[8192];
        Arrays.fill(holeThenData, 4096, 8192, (byte) 2);

        try (NbdClient client = NbdClient.open(volume.uri())) {
            CompletableFuture<Void> deletion = CompletableFuture.runAsync(() -> content.delete("small"));
            do {
                assertThat(client.read(0, holeThenData.length).get(0)).isOne();
                assertThat(client.read(Size.mebibytes(65).bytes() - 4096, holeThenData.length)
                                .array())
                        .isEqualTo(holeThenData);
            } while (!deletion.isDone());
            deletion.join();
        }
        content.io("read -P 1 0 64M", "read -P 0 64M 1M", "read -P 2 65M 64k");
    }

    @Test
    void aSnapshotJustAfterAnEngineWasReplacedIsTheSameOnEveryReplica() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        Program storm = storm(volume);
        try {
            for (int round = 1; round <= 3; round++) {
                content.beginExpand(SIZE.plus(Size.mebibytes(round)));
                content.snapshot("s" + round);
                content.onReplicas("s" + round);
            }
            assertThat(storm.isAlive()).as(storm.output()).isTrue();
        } finally {
            storm.process().destroyForcibly();
        }
    }

    @Test
    void aSnapshotSurvivesTheLossOfEveryReplicaThatTookIt() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        content.io("write -P 1 0 6M");
        String first = content.asRead();
        content.snapshot("first");
        content.io("write -z 1M 1M", "write -P 2 5M 2M");
        String second = content.asRead();
        volume.detach();
        content.snapshot("second");
        assertThat(content.snapshots())
                .extracting(snapshot -> snapshot.usedBytes().bytes() >> 20)
                .containsExactly(6L, 2L);
        volume.attach(cluster.node(1));
        content.io("write -P 3 0 64k");
        String now = content.asRead();

        for (VolumeInfo.ReplicaInfo original : volume.info().replicas()) {
            volume.removeReplica(original.id());
            volume.awaitHealthy();
        }

        assertThat(List.of(content.onReplicas("first"), content.onReplicas("second"), content.onReplicas()))
                .containsExactly(first, second, now);
        assertThat(content.restored("first")).isEqualTo(first);
        content.snapshot("third");
        assertThat(content.onReplicas("third")).isEqualTo(now);
    }

    @Test
    void aRebuildAndAMoveKeepTheLayersAndTheSpaceThatTheyTake() {
        Size size = Size.mebibytes(64);
        Volume volume = cluster.createVolume("data", size, 2);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        content.io("write -P 1 0 60M");
        String snapshot = content.asRead();
        content.snapshot("big");
        content.io("write -P 2 59M 2M", "write -z 8M 1M");
        String now = content.asRead();
        List<Node> first = volume.holders();

        volume.removeReplica(volume.replicaOn(first.get(0)).id());
        volume.awaitHealthy();
        volume.detach();
        cluster.set("replenishAfterSeconds", 0);
        volume.setReplicaCount(3);
        volume.awaitHealthy();
        cluster.cli("node", "drain", first.get(1).name());
        cluster.cli("node", "uncordon", first.get(1).name());
        volume.awaitHealthy();

        assertThat(volume.holders()).hasSize(3).doesNotContain(first.get(1));
        assertThat(List.of(content.onReplicas("big"), content.onReplicas())).containsExactly(snapshot, now);
        assertThat(content.usedBytes() >> 20).isEqualTo(62);
        assertThat(volume.holders())
                .extracting(node -> cluster.info(node).reservedBytes())
                .containsOnly(size.plus(Size.mebibytes(61)));
    }

    @Test
    void aRebuildWithSnapshotsShowsOneRisingFigure() {
        Volume volume = cluster.createVolume("data", LARGER, 1);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        content.io("write -P 1 0 3M");
        content.snapshot("first");
        content.io("write -P 2 0 24M");
        cluster.set("rebuildMiBPerSecond", 1);
        volume.setReplicaCount(2);
        OperationId rebuild = volume.awaitRunning(OperationKind.REBUILD).id();
        Size snapshots = content.snapshots().get(0).usedBytes();

        List<Progress> seen = new ArrayList<>();
        Await.until("the copy that follows the snapshot's", () -> {
            Optional.ofNullable(cluster.api().operation(rebuild, Duration.ZERO).progress())
                    .ifPresent(seen::add);
            volume.replicas(ReplicaState.REBUILDING).stream()
                    .map(VolumeInfo.ReplicaInfo::progress)
                    .filter(Objects::nonNull)
                    .forEach(seen::add);
            return seen.stream()
                    .anyMatch(progress -> progress.copiedBytes().exceeds(snapshots.plus(Size.mebibytes(1))));
        });
        assertThat(seen)
                .extracting(Progress::totalBytes)
                .containsOnly(content.snapshots().get(0).usedBytes().plus(LARGER));
        assertThat(seen).extracting(progress -> progress.copiedBytes().bytes()).isSorted();

        assertThat(volume.info().conditions())
                .extracting(VolumeCondition::code)
                .containsExactly(VolumeCondition.Code.REBUILDING);
        cluster.set("rebuildMiBPerSecond", 0);
        volume.awaitHealthy();
    }

    @Test
    void aRevertKeepsLaterSnapshotsAndTheSize() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        content.io("write -P 1 0 2M");
        content.snapshot("old");
        assertThat(Cluster.refusalOf(() -> content.beginRevert("old"))).isEqualTo("volume-attached");
        volume.detach();
        cluster.succeed(content.beginExpand(LARGER));
        assertThat(content.replicaSizes()).containsExactly(LARGER.bytes(), LARGER.bytes());
        volume.attach(cluster.node(1));
        content.io("write -P 2 1M 2M", "write -P 2 20M 1M");
        String newer = content.asRead();
        content.snapshot("new");
        content.io("write -P 3 0 24M");
        volume.detach();

        cluster.succeed(content.beginRevert("old"));
        content.onReplicas();
        volume.attach(cluster.node(2));
        content.io("read -P 1 0 2M", "read -P 0 2M 22M");
        volume.detach();
        cluster.succeed(content.beginRevert("new"));

        assertThat(content.onReplicas()).isEqualTo(newer);
        content.delete("old");
        assertThat(content.restored("new")).isEqualTo(newer);
    }

    @Test
    void aRevertBehindASnapshotDoesNotHoldUpTheResyncThatTheSnapshotWaitsFor() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        content.io("write -P 1 0 2M");
        String old = content.asRead();
        content.snapshot("old");
        content.io("write -P 2 1M 2M");
        String atTheCrash = content.asRead();
        cluster.set("rebuildsPerNode", 0);
        cluster.node(1).frontend(volume.info().attachment().id()).orElseThrow().kill();
        volume.await("to be detached", info -> info.state() == VolumeState.DETACHED);

        OperationInfo snapshot = content.beginSnapshot("crash");
        OperationInfo revert = content.beginRevert("old");
        cluster.set("replenishAfterSeconds", 0);
        cluster.set("rebuildsPerNode", 1);
        cluster.succeed(snapshot);
        cluster.succeed(revert);

        assertThat(volume.events("replica.resync-started")).isNotEmpty();
        assertThat(content.onReplicas("crash")).isEqualTo(atTheCrash);
        assertThat(content.onReplicas()).isEqualTo(old);
    }

    @Test
    void anAttachedVolumeGrowsUnderAClientAndTheNextClientSeesThat() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Content content = new Content(volume);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), SIZE);
        assertThat(Cluster.refusalOf(() -> content.beginExpand(Size.mebibytes(4))))
                .isEqualTo("cannot-shrink");
        assertThat(Cluster.refusalOf(() -> content.beginExpand(Size.gibibytes(21))))
                .isEqualTo("no-room");

        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            cluster.succeed(content.beginExpand(LARGER));
            writer.awaitProgress();

            assertThat(content.replicaSizes()).hasSize(3).containsOnly(LARGER.bytes());
            assertThat(volume.info().sizeBytes()).isEqualTo(LARGER);
            assertThat(volume.info().attachment().sizeBytes()).isEqualTo(LARGER);
            content.io("read -P 0 8M 16M", "write -P 7 23M 1M");
            writer.awaitProgress();
        }

        cluster.awaitNoLeaks();
        volume.detach();
        ledger.assertIntact(volume.attach(cluster.node(1)));
        content.io("read -P 7 23M 1M");
    }

    @Test
    void noClientThatConnectsDuringAnExpansionIsRefused() {
        List<Volume> volumes = Stream.of("a", "b")
                .map(name -> cluster.createVolume(name, SIZE, 1))
                .toList();
        List<List<Long>> seen = Together.run(volumes.size(), number -> {
            Volume volume = volumes.get(number);
            String uri = volume.attach(cluster.node(1));
            List<Long> sizes = new ArrayList<>();
            CompletableFuture<?> growth = CompletableFuture.runAsync(() -> IntStream.rangeClosed(1, 4)
                    .forEach(
                            step -> cluster.succeed(new Content(volume).beginExpand(SIZE.plus(Size.mebibytes(step))))));
            for (boolean last = false; !last; ) {
                last = growth.isDone();
                sizes.add(Unchecked.get(() -> {
                    try (NbdClient client = NbdClient.open(uri)) {
                        return client.sizeBytes();
                    }
                }));
            }
            growth.join();
            return sizes;
        });

        assertThat(seen)
                .allSatisfy(sizes -> assertThat(sizes)
                        .isSorted()
                        .endsWith(SIZE.plus(Size.mebibytes(4)).bytes()));
    }

    @Test
    void linstorCsi452AnExpansionThatFailsOnTheDeviceIsNotConfirmedAndCanBeRetriedOrWithdrawn() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Content content = new Content(volume);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), SIZE);
        volume.detach();
        Path layer = content.chains().get(1).get(0);
        Path aside = cluster.sandbox().root().resolve("aside");
        Hold inventories = cluster.proxy().holdOrders(AgentProxy.ofType(Order.VerifyReplica.class));
        Unchecked.run(() -> Files.move(layer, aside));

        for (boolean withdrawn : List.of(true, false)) {
            OperationInfo failed = cluster.awaitEnd(content.beginExpand(LARGER));
            assertThat(failed.state()).isEqualTo(OperationState.FAILED);
            assertThat(volume.info())
                    .extracting(VolumeInfo::sizeBytes, VolumeInfo::requestedSizeBytes)
                    .containsExactly(SIZE, LARGER);
            Await.until(
                    "the space to be given back",
                    () -> volume.holders().stream()
                            .allMatch(node -> cluster.info(node).reservedBytes().equals(SIZE)));
            if (withdrawn) {
                cluster.succeed(content.beginExpand(SIZE));
                assertThat(volume.info().requestedSizeBytes()).isEqualTo(SIZE);
            }
        }
        Unchecked.run(() -> Files.move(aside, layer));
        inventories.release();
        assertThat(content.replicaSizes()).containsExactly(SIZE.bytes(), SIZE.bytes());

        cluster.succeed(content.beginExpand(LARGER));
        assertThat(content.replicaSizes()).containsExactly(LARGER.bytes(), LARGER.bytes());
        ledger.assertIntact(volume.attach(cluster.node(1)));
    }

    @Test
    void longhorn13238ASnapshotThatIsDeletedWhileARebuildNeedsItLeavesEveryReplicaTheSameChain() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        content.io("write -P 1 0 4M");
        content.snapshot("doomed");
        content.io("write -P 2 2M 4M");
        String kept = content.asRead();
        content.snapshot("kept");
        Hold fetch = cluster.proxy().holdOrders(AgentProxy.ofType(Order.FetchLayers.class));
        volume.setReplicaCount(3);
        fetch.await();

        OperationInfo deletion = content.beginDelete("doomed");
        Await.until(
                "the deletion to wait",
                () -> cluster.api().operation(deletion.id(), Duration.ZERO).waitingOn(),
                words -> words != null && words.contains("its turn"));
        fetch.release();

        cluster.succeed(deletion);
        assertThat(content.chains()).hasSize(3).allMatch(layers -> layers.size() == 2);
        assertThat(List.of(content.onReplicas("kept"), content.onReplicas())).containsOnly(kept);
    }

    @Test
    void aSnapshotThatANewEngineOvertakesIsCompensatedAndLosesNoWrite() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Content content = new Content(volume);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), SIZE);
        Hold held = cluster.proxy().holdOrders(AgentProxy.ofType(Order.SwitchLayers.class));
        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            OperationInfo snapshot = content.beginSnapshot("torn");
            AgentProtocol.Delivery order = held.await();
            writer.awaitProgress();
            cluster.node(1).engine().orElseThrow().kill();

            assertThat(cluster.awaitEnd(snapshot).state()).isEqualTo(OperationState.COMPENSATED);
            Await.until(
                    "its layers to be merged away", () -> content.snapshots().isEmpty());
            assertThat(cluster.proxy().deliverLate(order)).isInstanceOf(Outcome.Failed.class);
            writer.awaitProgress();
        }
        assertThat(content.onReplicas()).isEqualTo(content.asRead());
        ledger.assertIntact(volume.uri());
    }

    @Test
    void aCloneOfAVolumeInUseMayBeLargerAndKeepsItsOriginalUntilItIsFilled() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Content content = new Content(volume);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), SIZE);
        assertThat(Cluster.refusalOf(() -> content.beginClone(null, "copy", Size.mebibytes(4), 3)))
                .isEqualTo("cannot-shrink");
        assertThat(Cluster.refusalOf(() -> content.beginClone("absent", "copy", null, 3)))
                .isEqualTo("snapshot-not-found");
        Hold fill = cluster.proxy().holdOrders(AgentProxy.ofType(Order.FillReplica.class));

        OperationInfo clone = content.beginClone(null, "copy", LARGER, 3);
        fill.await();
        content.io("write -P 9 0 8M");
        volume.detach();
        assertThat(Cluster.refusalOf(volume::beginDelete)).isEqualTo("volume-busy");
        fill.release();

        cluster.succeed(clone);
        Volume copy = cluster.volume("copy");
        ledger.assertIntact(copy.attach(cluster.node(2)));
        new Content(copy).io("read -P 0 8M 16M");
        copy.assertReplicasIdentical();
        Await.until("the temporary snapshot to go", () -> content.snapshots().isEmpty());
        volume.attach(cluster.node(1));
        content.io("read -P 9 0 8M");
    }

    @Test
    void aCloneWhoseSourceDiesLeavesNothingHalfMade() {
        Volume volume = cluster.createVolume("data", SIZE, 1);
        Content content = new Content(volume);
        content.snapshot("base");
        Hold fill = cluster.proxy().holdOrders(AgentProxy.ofType(Order.FillReplica.class));
        OperationInfo clone = content.beginClone("base", "copy", null, 2);
        fill.await();

        volume.holders().get(0).replicaServer().kill();
        fill.release();

        assertThat(cluster.awaitEnd(clone).state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(cluster.volume("copy").exists()).isFalse();
        cluster.awaitNoLeaks();
        assertThat(content.restored("base")).isEqualTo(content.onReplicas("base"));
    }

    @Test
    @LongRun
    void aScheduleKeepsItsNewestSnapshots() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Content content = new Content(volume);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), SIZE);
        content.snapshot("mine");
        ScheduleName often = new ScheduleName("often");
        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            cluster.succeed(
                    cluster.api().schedules().set(volume.name(), often, new ScheduleRequest("5s", 2), Cluster.WAIT));
            Await.until(
                    "the oldest to be deleted",
                    () -> !volume.events("snapshot.deleted").isEmpty());
            cluster.succeed(cluster.api().schedules().remove(volume.name(), often, Cluster.WAIT));
            writer.awaitProgress();
        }
        cluster.awaitNoLeaks();

        List<String> taken = volume.events("snapshot.taken").stream()
                .map(event -> event.data().path("name").asText())
                .toList();
        assertThat(content.names())
                .startsWith("mine")
                .doesNotContain(taken.get(1))
                .endsWith(taken.get(taken.size() - 2), taken.get(taken.size() - 1));
        ledger.assertIntact(volume.uri());
    }

    @Test
    @LongRun
    void aVolumeAtTheLimitOfSnapshotsStillRebuildsAndAttaches() {
        Volume volume = cluster.createVolume("data", SIZE, 1);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        for (int number = 0; number < Layout.MAX_SNAPSHOTS; number++) {
            content.io("write -P " + (number + 1) + " " + number * 64 + "k 96k");
            content.snapshot("s" + number);
        }
        String now = content.asRead();
        String middle = content.onReplicas("s31");
        assertThat(Cluster.refusalOf(() -> content.beginSnapshot("more"))).isEqualTo("too-many-snapshots");
        ReplicaId original = volume.info().replicas().get(0).id();
        volume.detach();

        cluster.set("replenishAfterSeconds", 0);
        volume.setReplicaCount(2);
        volume.awaitHealthy();
        volume.removeReplica(original);

        volume.attach(cluster.node(3));
        assertThat(content.asRead()).isEqualTo(now);
        assertThat(content.restored("s31")).isEqualTo(middle);
    }

    /** Keeps many writes in flight, in the second half of the volume. */
    private Program storm(Volume volume) {
        Program storm = cluster.sandbox()
                .start(List.of(
                        "fio",
                        "--name=storm",
                        "--thread",
                        "--ioengine=nbd",
                        "--uri=" + volume.uri(),
                        "--offset=4M",
                        "--size=4M",
                        "--rw=randwrite",
                        "--bs=4k",
                        "--iodepth=16",
                        "--rate_iops=1500",
                        "--refill_buffers",
                        "--time_based",
                        "--runtime=10m"));
        Await.until(
                "the storm's first write",
                () -> Unchecked.get(() -> {
                    storm.requireAlive();
                    try (NbdClient client = NbdClient.open(volume.uri())) {
                        return !client.read(4 << 20, 4 << 20).equals(ByteBuffer.allocate(4 << 20));
                    }
                }));
        return storm;
    }
}
