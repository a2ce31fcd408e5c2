package system.failures;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.client.AgentClient;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.ReclaimRequest;
import dev.holdfast.api.http.ScrubRequest;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Pid;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** A node or a replica that comes back different is not trusted, and what it has lost is rebuilt where that is safe. */
public final class ReturningNodesCases {
    private static final Size SIZE = Size.mebibytes(8);
    private static final SnapshotName SNAPSHOT = new SnapshotName("kept");

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.THREE_NODES;

    private final Cluster cluster = SHARED.get();
    private final Node node = cluster.node(1);

    @TempDir
    private Path aside;

    /** Ways for a detached replica's files to be wrong. {@code earlier} is a copy of its directory from before the last writes. */
    enum Change {
        EARLIER_DIRECTORY("out of date", "rm -r \"$replica\" && cp -a \"$earlier\" \"$replica\""),
        EARLIER_LAYER("changed or replaced", "cp \"$earlier\"/layer-0.qcow2 \"$replica\""),
        HALVED("changed or replaced", "truncate --size=4M \"$replica\"/layer-0.qcow2"),
        HALVED_WITH_NEW_TIMES(
                "fails its check", "truncate --size=4M \"$replica\"/layer-0.qcow2 && touch \"$replica\"/*");

        final String reason;
        final String script;

        Change(String reason, String script) {
            this.reason = reason;
            this.script = script;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aReplicaWhoseFilesHaveChangedIsNotServedAndIsReplaced(Change change) {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Path replica = directoryOf(volume, node);
        Ledger ledger = writtenTwice(volume, () -> copy(replica, aside.resolve("earlier")));

        shell("replica=$0 earlier=$1; " + change.script, replica, aside.resolve("earlier"));

        ledger.assertIntact(volume.attach(node));
        assertThat(failureOf(volume)).contains(change.reason);
        cluster.set("replenishAfterSeconds", 0);
        volume.awaitHealthy();
        volume.assertReplicasHold(ledger, 3);
    }

    @Test
    void aDiskThatIsMovedWithoutItsTimesIsStillTrusted() {
        Volume volume = cluster.createVolume("data", SIZE, 1);
        Ledger ledger = writtenTwice(volume, () -> {});

        shell(
                "cp -r \"$0\" \"$1\" && rm -r \"$0\" && cp -r \"$1\" \"$0\"",
                directoryOf(volume, volume.holders().get(0)),
                aside.resolve("moved"));

        ledger.assertIntact(volume.attach(node));
    }

    @Test
    void aLoneReplicaThatIsOutOfDateFaultsItsVolumeUntilTheLossIsAccepted() {
        Volume volume = cluster.createVolume("data", SIZE, 1);
        Node holder = volume.holders().get(0);
        Path replica = directoryOf(volume, holder);
        Ledger earlier = Ledger.filled(volume.attach(node), SIZE);
        volume.detach();
        copy(replica, aside.resolve("earlier"));
        Ledger.filled(volume.attach(node), SIZE);
        volume.detach();

        putBack(aside.resolve("earlier"), replica);

        volume.awaitFaulted();
        assertThat(cluster.awaitDifference(holder, "unknown-file").detail()).contains("out of date", "volume salvage");
        Await.until(
                "the loss to be named",
                () -> cluster.cli("volume", "salvage", volume.name(), holder).output(),
                text -> text.contains("This may lose"));
        cluster.cli("volume", "salvage", volume.name(), holder, "--accept-loss").succeed();
        earlier.assertIntact(volume.attach(node));
    }

    @Test
    void theNodeSaysWhyALoneReplicaFailsItsCheck() {
        Volume volume = cluster.createVolume("data", SIZE, 1);
        Node holder = volume.holders().get(0);
        writtenTwice(volume, () -> {});
        shell("replica=$0; " + Change.HALVED_WITH_NEW_TIMES.script, directoryOf(volume, holder));

        assertThat(cluster.cli("volume", "attach", volume.name(), "--node", node.name())
                        .awaitExit())
                .isNotZero();

        assertThat(cluster.awaitDifference(holder, "unknown-file").detail()).contains("fails its check");
    }

    @Test
    void aSalvageGoesOnWithTheSizeAndSnapshotsOfTheEarlierCopy() {
        Volume volume = cluster.createVolume("data", SIZE, 1);
        Node holder = volume.holders().get(0);
        Path replica = directoryOf(volume, holder);
        SnapshotName deleted = new SnapshotName("deleted");
        Ledger earlier = Ledger.filled(volume.attach(node), SIZE);
        volume.detach();
        cluster.succeed(cluster.api().snapshots().take(volume.name(), deleted, Cluster.WAIT));
        cluster.succeed(cluster.api().snapshots().take(volume.name(), SNAPSHOT, Cluster.WAIT));
        copy(replica, aside.resolve("earlier"));
        cluster.succeed(cluster.api().snapshots().delete(volume.name(), deleted, Cluster.WAIT));
        cluster.cli("volume", "expand", volume.name(), "--size", "16Mi").succeed();
        cluster.cli("snapshot", "create", volume.name(), "later").succeed();
        putBack(aside.resolve("earlier"), replica);

        volume.awaitFaulted();
        assertThat(Await.until(
                        "the loss to be named",
                        () -> cluster.cli("volume", "salvage", volume.name(), holder)
                                .output(),
                        text -> text.contains("This may lose")))
                .contains("It lacks the snapshots [later]", "goes back to 8Mi");
        assertThat(cluster.cli("volume", "salvage", volume.name(), holder, "--accept-loss")
                        .succeed())
                .contains("goes on from replica");

        earlier.assertIntact(volume.attach(node));
        assertThat(volume.info().sizeBytes()).isEqualTo(SIZE);
        Await.until(
                "the deleted snapshot's layer to be merged",
                () -> FileTree.children(replica).stream()
                                .filter(file -> file.toString().endsWith(".qcow2"))
                                .count()
                        == 2);
        assertThat(cluster.cli("snapshot", "list", volume.name()).succeed())
                .contains(SNAPSHOT.value())
                .doesNotContain("later");
        volume.assertReplicasHold(earlier, 1);
    }

    @Test
    void aServedLayerThatIsCutShortJustAfterItGrewIsDropped() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        String uri = volume.attach(node);
        Path layer = volume.file(volume.replicaOn(node));
        cluster.sandbox()
                .run(
                        "sh",
                        "-c",
                        "qemu-io -f raw -c 'write -P 4 0 4M' -c flush \"$0\" && truncate --size=-2M \"$1\"",
                        uri,
                        layer);

        volume.awaitDropped(node);

        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "read -P 4 0 4M", uri);
        assertThat(cluster.awaitDifference(node, "unknown-file").detail()).contains("cut short while it was served");
    }

    @Test
    void aLayerThatWasCutShortIsNotTakenBackWhenItLooksWholeAgain() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Ledger ledger = Ledger.filled(volume.attach(node), SIZE);
        Path layer = volume.file(volume.replicaOn(node));
        shell("truncate --size=-2M \"$0\"", layer);
        volume.awaitDropped(node);

        shell("truncate --size=+2M \"$0\"", layer);
        volume.detach();
        node.powerOff();
        node.start();

        assertThat(cluster.awaitDifference(node, "unknown-file").detail()).contains("cut short while it was served");
        cluster.set("replenishAfterSeconds", 0);
        volume.awaitHealthy();
        volume.assertReplicasHold(ledger, 3);
    }

    @Test
    void aSnapshotIsNotCopiedFromALayerThatWasCutShortUnderItsServer() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(3)), SIZE);
        cluster.succeed(cluster.api().snapshots().take(volume.name(), SNAPSHOT, Cluster.WAIT));
        // With two of three bad, a clone that took any source would seldom pass twice.
        for (Node holder : List.of(cluster.node(1), cluster.node(2))) {
            shell("truncate --size=4M \"$0\"/layer-0.qcow2", directoryOf(volume, holder));
        }

        for (String name : List.of("one", "two")) {
            Volume clone = cluster.volume(name);
            cluster.succeed(cluster.api()
                    .createVolume(
                            clone.name(),
                            new VolumeRequest(null, 1, null, null, SourceRequest.of(volume.name(), SNAPSHOT)),
                            Cluster.WAIT));
            clone.assertReplicasHold(ledger, 1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theZeroesOfTwoLayersThatWereCutShortDoNotWinAScrub(boolean inSnapshot) {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(3)), SIZE);
        if (inSnapshot) {
            cluster.succeed(cluster.api().snapshots().take(volume.name(), SNAPSHOT, Cluster.WAIT));
        }
        // The nodes' engines then run, so the scrub is ahead of the agents' next look at the files.
        cluster.succeed(cluster.api().scrub(volume.name(), new ScrubRequest(null), Cluster.WAIT));
        List<Path> cut = Stream.of(1, 2)
                .map(node -> directoryOf(volume, cluster.node(node)))
                .toList();
        cut.forEach(directory -> shell("truncate --size=4M \"$0\"/layer-0.qcow2", directory));

        cluster.awaitEnd(cluster.api().scrub(volume.name(), new ScrubRequest(null), ChangeOptions.NO_WAIT));

        assertThat(volume.events("scrub.damage-mended")).isEmpty();
        volume.awaitDropped(cluster.node(1));
        volume.awaitDropped(cluster.node(2));
        ledger.assertIntact(volume.uri());
    }

    @Test
    void aNodeThatIsPutBackToTheMiddleOfAnAttachmentIsNoSourceOfReads() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Node first = volume.holders().get(0);
        Ledger ledger = Ledger.filled(volume.attach(first), SIZE);
        shell("cp -a \"$0\" \"$1\"", first.directory().resolve("disks"), aside.resolve("disks"));
        write(volume, ledger);
        first.powerOff();

        putBack(aside.resolve("disks"), first.directory().resolve("disks"));
        FileTree.delete(first.directory().resolve("attachments"));
        first.start();

        volume.await("to lose its attachment", info -> info.attachment() == null);
        assertThat(volume.events("volume.detached"))
                .singleElement()
                .satisfies(event ->
                        assertThat(event.data().path("clean").asBoolean(true)).isFalse());
        assertThat(ledger.lostFlushedWrites(volume.attach(first))).isEmpty();
        volume.awaitHealthy();
        volume.assertReplicasHold(ledger, 3);
    }

    @Test
    void aCopyOfADataDirectoryIsRefusedBesideTheOriginalAndIsOutOfDateAfterIt() {
        Node copied = cluster.node(3);
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Ledger ledger = Ledger.filled(volume.attach(copied), SIZE);
        Path copy = cluster.sandbox().root().resolve("copy");
        // With its records of running processes, which the copy must leave alone.
        copied.kill();
        copy(copied.directory(), copy);
        restart(copied);

        Program second = copied.startOn(copy);

        assertThat(second.awaitExit()).isEqualTo(2);
        assertThat(second.output()).contains("Another agent is running as " + copied);
        assertThat(cluster.awaitDifference(copied, "duplicate-agent").detail()).contains("127.0.0.1");
        assertThat(cluster.server().http().get("/q/metrics").body())
                .contains("holdfast_node_duplicate_agent{node=\"node-3\"} 1");
        cluster.sandbox().run(Sandbox.holdfast("agent", "stop-storage", copy).toArray());
        write(volume, ledger);
        volume.detach();
        volume.assertReplicasHold(ledger, 3);

        copied.powerOff();
        Program alone = copied.startOn(copy);
        try {
            volume.awaitDropped(copied);
            assertThat(failureOf(volume)).contains("out of date");
            ledger.assertIntact(volume.attach(copied));
            volume.detach();
            volume.delete();
            Await.until(
                    "the copy to be emptied",
                    () -> cluster.info(copied).reservedBytes().bytes() == 0);
        } finally {
            alone.kill();
            cluster.sandbox()
                    .run(Sandbox.holdfast("agent", "stop-storage", copy).toArray());
        }
    }

    @Test
    void everyStateFileIsRestoredUnderAWriter() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Ledger ledger = Ledger.filled(volume.attach(node), SIZE);
        cluster.succeed(cluster.api().snapshots().take(volume.name(), SNAPSHOT, Cluster.WAIT));
        Epoch epoch = volume.info().epoch();

        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            node.kill();
            List<Path> emptied = empty(".*\\.json");
            restart(node);

            assertThat(emptied)
                    .extracting(file -> file.getFileName().toString())
                    .contains(
                            "node.json",
                            "replica-server.json",
                            "last-event.json",
                            "attachment.json",
                            "disk.json",
                            "replica.json",
                            "seal.json",
                            volume.info().id() + ".json");
            cluster.succeed(cluster.api().snapshots().delete(volume.name(), SNAPSHOT, Cluster.WAIT));
            writer.awaitProgress();
            assertThat(emptied).allSatisfy(file -> assertThat(file).isNotEmptyFile());
        }
        assertThat(volume.info().epoch()).isEqualTo(epoch);
        volume.assertReplicasHold(ledger, 3);
    }

    @Test
    void aStateFileThatHasNoCopyIsRebuiltOrCostsOnlyWhatItWasAbout() {
        Volume kept = cluster.createVolume("kept", SIZE, 3);
        Volume lost = cluster.createVolume("lost", SIZE, 3);
        Ledger ledger = Ledger.filled(kept.attach(node), SIZE);
        Ledger others = Ledger.filled(lost.attach(node), SIZE);
        Epoch epoch = kept.info().epoch();
        String lastEvent = "last-event.json";

        try (VerifyingWriter writer = VerifyingWriter.start(kept.uri(), ledger)) {
            node.kill();
            empty("(.*/(" + lastEvent + "|disk.json|roster.json)|.*/volumes/.*|.*/"
                    + lost.info().attachment().id() + "/attachment.json)(.copy)?");
            restart(node);

            lost.await("to lose its attachment", info -> info.attachment() == null);
            assertThat(node.log()).contains("ends uncleanly. Attach lost again.");
            assertThat(node.directory().resolve(lastEvent)).isNotEmptyFile();
            cluster.succeed(cluster.api().snapshots().take(kept.name(), SNAPSHOT, Cluster.WAIT));
            writer.awaitProgress();
            assertThat(kept.info().epoch()).isEqualTo(epoch);
            assertThat(FileTree.text(
                            node.directory().resolve("volumes/" + kept.info().id() + ".json")))
                    .contains("\"epoch\":" + epoch);

            Pid forgotten = node.replicaServer();
            node.kill();
            empty(".*/replica-server.json(.copy)?");
            restart(node);

            assertThat(forgotten.isAlive())
                    .as("a server that no order could reach")
                    .isFalse();
            Await.until(
                    "its replica to fail", () -> !kept.events("replica.failed").isEmpty());
            writer.awaitProgress();
        }
        kept.awaitHealthy();
        kept.assertReplicasHold(ledger, 3);
        assertThat(others.lostFlushedWrites(lost.attach(node))).isEmpty();
    }

    @Test
    void aReinstalledNodeTakesItsReplicasBackOnceAnAdminConfirms() {
        Node reinstalled = cluster.join("--disk", aside.resolve("disk").toString(), "--tag", "own-disk");
        Volume volume = cluster.volume("lone");
        cluster.cli(
                        "volume",
                        "create",
                        volume.name(),
                        "--size",
                        SIZE.bytes(),
                        "--replicas",
                        1,
                        "--node-tag",
                        "own-disk")
                .succeed();
        Ledger ledger = Ledger.filled(volume.attach(reinstalled), SIZE);
        String credential = reinstalled.credential();
        NodeId id = cluster.info(reinstalled).id();
        reinstalled.powerOff();
        FileTree.delete(reinstalled.directory());

        reinstalled.start();

        String code =
                cluster.awaitDifference(reinstalled, "reclaim-pending").detail().replaceAll(".* ", "");
        Await.until(
                "the agent to print the code",
                () -> reinstalled.log().contains("holdfast node reclaim " + reinstalled + " --confirm " + code));
        cluster.awaitReachable(reinstalled, false);
        assertThat(Cluster.refusalOf(() ->
                        cluster.api().cluster().reclaim(reinstalled.name(), new ReclaimRequest("0000"), Cluster.WAIT)))
                .isEqualTo("confirmation-required");
        cluster.cli("node", "reclaim", reinstalled, "--confirm", code).succeed();

        cluster.awaitReachable(reinstalled, true);
        volume.await("to lose its attachment", info -> info.attachment() == null && info.health() == Health.HEALTHY);
        assertThat(ledger.lostFlushedWrites(volume.attach(node))).isEmpty();
        assertThat(cluster.info(reinstalled).id()).isEqualTo(id);
        assertThat(cluster.cli("events", "--type", "node.reclaimed").succeed())
                .contains("admin", reinstalled.toString());
        assertThat(Cluster.refusalOf(() -> new AgentClient(cluster.server().url(), credential).arrive()))
                .isEqualTo("unauthenticated");
        volume.detach();
        volume.delete();
        cluster.cli("node", "remove", reinstalled).succeed();
        cluster.forget(reinstalled);
    }

    /** Leaves the volume detached. {@code between} is run while it is detached between the two. */
    private Ledger writtenTwice(Volume volume, Runnable between) {
        Ledger ledger = Ledger.filled(volume.attach(node), SIZE);
        volume.detach();
        between.run();
        volume.attach(node);
        write(volume, ledger);
        volume.detach();
        return ledger;
    }

    private static void write(Volume volume, Ledger ledger) {
        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger, Duration.ZERO)) {
            writer.awaitProgress();
        }
    }

    private static String failureOf(Volume volume) {
        return volume.events("replica.failed").get(0).data().path("detail").asText();
    }

    private static Path directoryOf(Volume volume, Node holder) {
        return volume.file(volume.replicaOn(holder)).getParent();
    }

    /** Returns once the new agent has been accepted. */
    private static void restart(Node stopped) {
        int before = stopped.log().length();
        stopped.start();
        Await.until(stopped + " to be ready", () -> stopped.log().indexOf("is ready", before) >= 0);
    }

    private List<Path> empty(String pattern) {
        List<Path> files = FileTree.deepestFirst(node.directory())
                .filter(file -> file.toString().matches(pattern))
                .toList();
        files.forEach(file -> Unchecked.run(() -> Files.write(file, new byte[0])));
        return files;
    }

    private void copy(Path from, Path to) {
        cluster.sandbox().run("cp", "-a", from, to);
    }

    private void putBack(Path earlier, Path place) {
        FileTree.delete(place);
        copy(earlier, place);
    }

    private void shell(String script, Path... arguments) {
        cluster.sandbox()
                .run(Stream.concat(Stream.of("sh", "-c", script), Stream.of(arguments))
                        .toArray());
    }
}
