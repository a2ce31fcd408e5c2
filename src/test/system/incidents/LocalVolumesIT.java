package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.SnapshotClient;
import dev.holdfast.api.http.DeparturePlan;
import dev.holdfast.api.http.ExportRequest;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.recovery.RecoverRequest;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.LocalLimits;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeState;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Hold;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.SharedCluster;
import system.harness.Volume;
import system.harness.ZfsHost;
import system.kubernetes.LocalCases;

/** Local volumes on real ZFS. Each of the two nodes has a dataset of one pool. */
final class LocalVolumesIT implements LocalCases {
    private static final Size SIZE = Size.mebibytes(8);
    private static final SnapshotName EARLY = new SnapshotName("early");
    private static final SnapshotName LATE = new SnapshotName("late");

    private static ZfsHost zfs;

    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(2)
            .proxied()
            .agentPrefix(node -> zfs.inside())
            .agentFlags(node -> List.of("--zfs-pool", "tank/" + node + ":300Mi")));

    /** After a failure the next test gets a new cluster, whose nodes would refuse the old one's pools. */
    @RegisterExtension
    static final TestWatcher RENEWAL = new TestWatcher() {
        @Override
        public void testFailed(ExtensionContext context, Throwable cause) {
            stopZfs();
            startZfs();
        }
    };

    private final Cluster cluster = SHARED.get();
    private final Node home = cluster.node(1);
    private final SnapshotClient snapshots = cluster.api().snapshots();

    @BeforeAll
    static void startZfs() {
        zfs = new ZfsHost();
    }

    @AfterAll
    static void stopZfs() {
        if (zfs != null) {
            zfs.close();
        }
    }

    @AfterEach
    void nothingIsLeftInThePools() {
        cluster.revive();
        for (VolumeInfo info : cluster.api().volumes()) {
            Volume volume = new Volume(cluster, info.name());
            volume.detach();
            volume.delete();
        }
        assertThat(zfs.under("tank")).containsExactly("tank/node-1", "tank/node-2");
        assertThat(zfs.mounts()).isEmpty();
        assertThat(FileTree.children(home.directory().resolve("mounts"))).isEmpty();
    }

    @Override
    public Cluster cluster() {
        return cluster;
    }

    @Override
    public ZfsHost zfs() {
        return zfs;
    }

    /** Incident 3. */
    @Test
    void zfsLocalpv576ADatasetWithThisVolumesIdIsAdoptedAndReportedWhileRetriesJoin() throws IOException {
        Hold results = cluster.proxy().holdResults(AgentProxy.ofType(Order.CreateReplica.class));
        Volume volume = cluster.volume("slow");
        OperationInfo first = beginCreate(volume);
        AgentProtocol.Delivery order = results.await();
        String dataset = datasetOf(volume);
        Path file = cluster.sandbox().root().resolve("by-hand/proof");
        zfs.run("zfs", "set", "mountpoint=" + file.getParent(), dataset);
        zfs.run("zfs", "mount", dataset);
        byte[] proof = write(zfs.see(file), 1);
        zfs.run("umount", file.getParent());

        assertThat(beginCreate(volume).id()).isEqualTo(first.id());
        assertThat(volume.info().state()).isEqualTo(VolumeState.CREATING);
        home.kill();
        results.drop();
        home.start();

        cluster.succeed(first);
        assertThat(beginCreate(volume).id()).isEqualTo(first.id());
        assertThat(volume.info().state()).isEqualTo(VolumeState.DETACHED);
        assertThat(volume.events("volume.created")).hasSize(1);
        assertThat(zfs.get("dev.holdfast:volume", dataset))
                .isEqualTo(volume.info().id().value());
        assertThat(zfs.get("dev.holdfast:cluster", dataset))
                .isEqualTo(order.clusterId().value());
        assertThat(mount(volume).resolve("proof")).hasBinaryContent(proof);

        volume.detach();
        volume.delete();
        assertThat(cluster.proxy().deliverLate(order))
                .isInstanceOfSatisfying(
                        Outcome.Failed.class,
                        failed -> assertThat(failed.code()).isEqualTo(FailureCode.STALE));
    }

    /** Incident 3. The stranger has no stamp, or this volume's but for one part. */
    @ParameterizedTest
    @ValueSource(strings = {"none", "cluster", "volume"})
    void zfsLocalpv576AnyoneElsesDatasetIsLeftAloneAndReported(String otherPart) throws IOException {
        Hold orders = cluster.proxy().holdOrders(AgentProxy.ofType(Order.CreateReplica.class));
        OperationInfo create = beginCreate(cluster.volume("blocked"));
        AgentProtocol.Delivery delivery = orders.await();
        Order.CreateReplica order = (Order.CreateReplica) delivery.order();
        String dataset = "tank/node-1/" + order.volumeId();
        Path file = cluster.sandbox().root().resolve("theirs/data");
        zfs.run("zfs", "create", "-o", "mountpoint=" + file.getParent(), dataset);
        if (!otherPart.equals("none")) {
            zfs.run(
                    "zfs",
                    "set",
                    "dev.holdfast:cluster="
                            + (otherPart.equals("cluster") ? ClusterId.next(Ids.secure()) : delivery.clusterId()),
                    dataset);
            zfs.run(
                    "zfs",
                    "set",
                    "dev.holdfast:volume="
                            + (otherPart.equals("volume") ? VolumeId.next(Ids.secure()) : order.volumeId()),
                    dataset);
            zfs.run("zfs", "set", "dev.holdfast:replica=" + order.replicaId(), dataset);
        }
        byte[] theirs = write(zfs.see(file), 1);
        String properties = zfs.run("zfs", "get", "-H", "-s", "local", "all", dataset);

        orders.release();

        OperationInfo ended = cluster.awaitEnd(create);
        assertThat(ended.state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(ended.reason().detail()).contains(dataset, "left as it is");
        Await.until(
                "the dataset to be reported",
                () -> cluster.info(home).differences().stream().anyMatch(found -> dataset.equals(found.path())));
        cluster.awaitNoLeaks();
        assertThat(zfs.see(file)).hasBinaryContent(theirs);
        assertThat(zfs.run("zfs", "get", "-H", "-s", "local", "all", dataset)).isEqualTo(properties);
        discard(dataset, file.getParent());
    }

    @Test
    void theCommandLineMountsItAndItsQuotaHoldsUntilItIsExpanded() throws IOException {
        Path directory = cluster.sandbox().root().resolve("db");
        holdfast("volume", "create", "db", "--size", "2Mi", "--kind", "Local", "--node", "node-2");
        holdfast("volume", "mount", "db", directory);
        Volume volume = cluster.volume("db");
        Path file = zfs.see(directory.resolve("rows"));

        assertThatThrownBy(() -> write(file, 8)).hasMessageContaining("quota");
        assertThat(holdfast("volume", "expand", "db", "--size", "16Mi")).isEqualTo("Volume db has 16Mi.");
        byte[] rows = write(file, 8);
        assertThat(Cluster.refusalOf(volume::beginDelete)).isEqualTo("volume-attached");

        OperationInfo detach = volume.beginDetach();
        Await.until(
                "the agent to hold the detach up",
                () -> FileTree.text(cluster.sandbox().root().resolve("node-2.log"))
                        .contains("is still mounted at"));
        assertThat(file).hasBinaryContent(rows);
        assertThat(Cluster.refusalOf(volume::beginDelete)).isEqualTo("volume-busy");
        Program heir = zfs.start("unshare", "--mount", "sleep", "infinity");
        Await.until(
                "the new namespace", () -> heir.pid().orElseThrow().program().equals("sleep"));
        // This leaves only the other namespace's copies.
        zfs.run(
                "sh",
                "-c",
                "umount \"$0\" \"$1\"/*_vol-*",
                directory,
                cluster.sandbox().root().resolve("mounts"));
        Await.until(
                "the agent to see them",
                () -> FileTree.text(cluster.sandbox().root().resolve("node-2.log"))
                        .contains("in the mount namespace of process "
                                + heir.process().pid()));
        assertThat(volume.info().state()).isEqualTo(VolumeState.DETACHING);
        heir.kill();
        cluster.succeed(detach);

        holdfast("volume", "mount", "db", directory);
        Program idle = zfs.start("unshare", "--mount", "sleep", "infinity");
        Await.until(
                "the new namespace", () -> idle.pid().orElseThrow().program().equals("sleep"));
        assertThat(holdfast("volume", "unmount", "db")).isEqualTo("Unmounted and detached volume db.");
        idle.kill();
        assertThat(mount(volume).resolve("rows")).hasBinaryContent(rows);
    }

    @Test
    void aRevertBringsTheBytesBackAndDestroysNoSnapshot() throws IOException {
        Volume volume = create("db");
        Path file = mount(volume).resolve("rows");
        byte[] early = write(file, 2);
        cluster.succeed(snapshots.take(volume.name(), EARLY, Cluster.WAIT));
        write(file, 1);
        String backup = "tank/" + volume.info().id();
        Path elsewhere = cluster.sandbox().root().resolve("backup");
        zfs.run("zfs", "create", "-o", "mountpoint=" + elsewhere, backup);
        volume.detach();
        discard(backup, elsewhere);
        cluster.succeed(snapshots.take(volume.name(), LATE, Cluster.WAIT));
        assertThat(snapshots.list(volume.name()))
                .extracting(snapshot -> snapshot.usedBytes().bytes() >> 20)
                .containsExactly(2L, 1L);
        Await.until(
                "the snapshots' 3 MiB and their metadata to be reserved",
                () -> cluster.info(volume.holders().get(0)).reservedBytes(),
                volume.info().sizeBytes().plus(Size.mebibytes(4))::equals);

        assertThat(Cluster.problemOf(() -> snapshots.revert(volume.name(), EARLY, Cluster.WAIT))
                        .detail())
                .contains("came late");
        cluster.succeed(snapshots.delete(volume.name(), LATE, Cluster.WAIT));
        String theirs = datasetOf(volume) + "@by-hand";
        zfs.run("zfs", "snapshot", theirs);
        assertThat(cluster.awaitEnd(snapshots.revert(volume.name(), EARLY, Cluster.WAIT))
                        .reason()
                        .detail())
                .contains(theirs);
        zfs.run("zfs", "destroy", theirs);
        // The snapshot now holds more than the quota, as one of a full volume can.
        zfs.run("zfs", "set", "refquota=1536K", datasetOf(volume));
        cluster.succeed(snapshots.revert(volume.name(), EARLY, Cluster.WAIT));
        assertThat(zfs.get("refquota", datasetOf(volume))).isEqualTo("8388608");
        String target = zfs.under(datasetOf(volume)).get(0);
        assertThat(zfs.run("zpool", "history", "tank"))
                .as("OpenZFS needs the quota raised first, although zfs-fuse does not")
                .containsSubsequence(
                        "zfs set refquota=" + zfs.get("referenced", target) + " " + datasetOf(volume),
                        "zfs rollback " + target);

        file = mount(volume).resolve("rows");
        assertThat(file).hasBinaryContent(early);
        byte[] later = write(file, 1);
        volume.detach();
        assertThat(mount(volume).resolve("rows")).as("a revert happens once").hasBinaryContent(later);
    }

    @LongRun
    @Test
    void aSnapshotTakenByHandDuringARevertHoldsItUpUntilItIsDestroyed() throws IOException {
        Volume volume = create("db");
        Path file = mount(volume).resolve("rows");
        byte[] early = write(file, 1);
        cluster.succeed(snapshots.take(volume.name(), EARLY, Cluster.WAIT));
        write(file, 1);
        volume.detach();
        String theirs = datasetOf(volume) + "@by-hand";
        Hold orders = cluster.proxy().holdOrders(AgentProxy.ofType(Order.ReshapeReplica.class));
        OperationInfo revert = snapshots.revert(volume.name(), EARLY, ChangeOptions.NO_WAIT);
        orders.await();

        zfs.run("zfs", "snapshot", theirs);
        orders.release();

        assertThat(cluster.awaitEnd(revert).state()).isEqualTo(OperationState.FAILED);
        assertThat(volume.events("volume.faulted").get(0).data().toString()).contains(theirs, "zfs destroy");
        zfs.run("zfs", "destroy", theirs);
        volume.awaitHealthy();
        assertThat(mount(volume).resolve("rows")).hasBinaryContent(early);
    }

    @Test
    @LongRun
    void clonesOutliveTheirOriginalAndItsSnapshot() throws IOException {
        Volume original = create("db");
        Path file = mount(original).resolve("rows");
        byte[] early = write(file, 2);
        cluster.succeed(snapshots.take(original.name(), EARLY, Cluster.WAIT));
        byte[] now = write(file, 2);

        Volume restored = make(
                "restored",
                new VolumeRequest(Size.mebibytes(16), null, null, null, SourceRequest.of(original.name(), EARLY)));
        Volume copy = make("copy", new VolumeRequest(null, null, null, null, SourceRequest.of(original.name(), null)));
        cluster.succeed(snapshots.delete(original.name(), EARLY, Cluster.WAIT));
        Await.until(
                "the temporary snapshot to go",
                () -> snapshots.list(original.name()).isEmpty());
        original.detach();
        original.delete();

        assertThat(zfs.under("tank/node-1")).containsExactlyInAnyOrder(datasetOf(restored), datasetOf(copy));
        assertThat(mount(restored).resolve("rows")).hasBinaryContent(early);
        assertThat(mount(copy).resolve("rows")).hasBinaryContent(now);
        assertThat(zfs.get("refquota", datasetOf(restored))).isEqualTo("16777216");
    }

    @Test
    void whatDoesNotApplyIsRefusedAndLeavesNothing() {
        Volume volume = create("db");
        Node other = cluster.node(2);
        VolumeRequest clone = new VolumeRequest(null, null, null, null, SourceRequest.of(volume.name(), null));

        assertThat(Stream.<Runnable>of(
                                () -> volume.attach(other),
                                () -> volume.setReplicaCount(2),
                                () -> volume.limit(new Limits(100L, null)),
                                () -> snapshots.export(volume.name(), new ExportRequest(null), Cluster.WAIT),
                                () -> make("two", new VolumeRequest(SIZE, 2, null).placed(VolumeKind.LOCAL, null)),
                                () -> make(
                                        "image",
                                        new VolumeRequest(SIZE, null, null, null, SourceRequest.IMAGE)
                                                .placed(VolumeKind.LOCAL, null)),
                                () -> make("pinned", new VolumeRequest(SIZE, 1, null).placed(null, home.name())),
                                () -> make("away", clone.placed(null, other.name())),
                                () -> make("block", clone.placed(VolumeKind.REPLICATED, null)))
                        .map(Cluster::refusalOf))
                .containsOnly("wrong-kind");
        volume.await(
                "its dataset to be measured",
                now -> now.usedBytes() != null && now.usedBytes().bytes() > 0);
        assertThat(Cluster.refusalOf(
                        () -> make("db", new VolumeRequest(SIZE, null, null).placed(VolumeKind.LOCAL, other.name()))))
                .isEqualTo("name-taken");
        assertThat(Cluster.refusalOf(() -> make("db", new VolumeRequest(SIZE, 1, null))))
                .isEqualTo("name-taken");
        assertThat(Cluster.refusalOf(() ->
                        make("big", new VolumeRequest(Size.gibibytes(1), null, null).placed(VolumeKind.LOCAL, null))))
                .isEqualTo("no-room");
        assertThat(cluster.api().cluster().drainPlan(home.name()).moves())
                .extracting(DeparturePlan.ReplicaMove::obstacle)
                .containsExactly(LocalLimits.CANNOT_MOVE);
        assertThat(Cluster.refusalOf(() -> cluster.api().cluster().remove(home.name(), false, List.of(), Cluster.WAIT)))
                .isEqualTo("loss-not-accepted");
        assertThat(cluster.api().volumes()).hasSize(1);
    }

    @Test
    void aReinstalledNodeTakesItsPoolBackWithItsVolumesAndSnapshots() throws IOException {
        Volume volume = create("db");
        byte[] early = write(mount(volume).resolve("rows"), 1);
        cluster.succeed(snapshots.take(volume.name(), EARLY, Cluster.WAIT));
        byte[] late = write(zfs.see(Path.of(URI.create(volume.uri()))).resolve("rows"), 1);
        home.powerOff();
        zfs.run("umount", Path.of(URI.create(volume.uri())));
        FileTree.delete(home.directory());

        home.start();
        String code = cluster.awaitDifference(home, "reclaim-pending").detail().replaceAll(".* ", "");
        cluster.awaitReachable(home, false);
        cluster.cli("node", "reclaim", home, "--confirm", code).succeed();

        volume.await("to be detached", info -> info.state() == VolumeState.DETACHED && info.health() == Health.HEALTHY);
        assertThat(mount(volume).resolve("rows")).hasBinaryContent(late);
        volume.detach();
        cluster.cli("snapshot", "revert", volume.name(), EARLY).succeed();
        assertThat(mount(volume).resolve("rows")).hasBinaryContent(early);
    }

    @LongRun
    @Test
    void aMountOutlivesItsAgentAndOneThatIsLostEndsItsAttachment() throws IOException {
        Volume volume = create("db");
        Path file = mount(volume).resolve("rows");
        String uri = volume.uri();
        home.kill();
        byte[] rows = write(file, 1);
        home.start();
        cluster.succeed(cluster.api().expand(volume.name(), Size.mebibytes(16), Cluster.WAIT));
        assertThat(volume.uri()).isEqualTo(uri);

        zfs.run("umount", Path.of(URI.create(uri)));

        volume.await("to be detached", info -> info.state() == VolumeState.DETACHED);
        assertThat(volume.events("volume.detached").get(0).data().toString()).contains("\"clean\":false");
        assertThat(mount(volume).resolve("rows")).hasBinaryContent(rows);
    }

    @LongRun
    @Test
    void aPoolThatWasAwayBringsItsVolumesBackAndLosesThoseThatWereDeleted() throws IOException {
        Volume kept = create("kept");
        byte[] rows = write(mount(kept).resolve("rows"), 1);
        kept.detach();
        Volume deleted = create("deleted");
        // What a clone leaves if its pool goes in the middle of the copy.
        Volume unfinished = create("unfinished");
        zfs.run("zfs", "rename", datasetOf(unfinished), datasetOf(unfinished) + ".draft");

        Await.until(
                "the pool to be idle",
                () -> zfs.start("zpool", "export", "tank").awaitExit() == 0);
        home.kill();
        home.start();
        kept.awaitFaulted();
        assertThat(cluster.info(home).differences())
                .extracting(NodeInfo.DifferenceInfo::kind)
                .contains("missing-disk");
        deleted.delete();
        unfinished.delete();
        cluster.createVolume("replicated", SIZE, 2);
        zfs.importPool();

        kept.awaitHealthy();
        assertThat(mount(kept).resolve("rows")).hasBinaryContent(rows);
        Await.until(
                "the deleted volumes' datasets to go",
                () -> zfs.under("tank/node-1").equals(List.of(datasetOf(kept))));
    }

    @LongRun
    @Test
    void aRecoveryFromTheNodesAloneKeepsItLocalWithItsSnapshots() throws IOException {
        Volume volume = create("db");
        byte[] early = write(mount(volume).resolve("rows"), 1);
        cluster.succeed(snapshots.take(volume.name(), EARLY, Cluster.WAIT));
        volume.detach();
        Path file = mount(volume).resolve("rows");

        cluster.server().stop();
        Stream.of("postgres", "last-event.json")
                .map(cluster.server().directory()::resolve)
                .forEach(FileTree::delete);
        cluster.server().startForRecovery("--recover");
        byte[] meanwhile = write(file, 1);
        Files.writeString(
                cluster.sandbox().root().resolve("join.token"),
                cluster.api().createJoinToken().token());
        Await.until(
                "both nodes to report",
                () -> cluster.api().recoveryPlan(new RecoverRequest(null, null, null, null, null)),
                plan -> plan.obstacles().isEmpty() && plan.nodes().size() == 2);
        holdfast("recover", "--confirm");
        cluster.revive();

        assertThat(volume.info().kind()).isEqualTo(VolumeKind.LOCAL);
        volume.detach();
        assertThat(mount(volume).resolve("rows")).hasBinaryContent(meanwhile);
        volume.detach();
        cluster.succeed(cluster.api().snapshots().revert(volume.name(), EARLY, Cluster.WAIT));
        assertThat(mount(volume).resolve("rows")).hasBinaryContent(early);
    }

    @LongRun
    @Test
    void anotherNodesPoolOrAnAbsentOneIsRefusedBeforeTheNodeJoins() {
        for (String[] wrong : new String[][] {{"tank/node-1", "It is a disk of node-1"}, {"tnak", "ZFS has no tnak"}}) {
            Program agent = cluster.sandbox()
                    .start(zfs.inside(Sandbox.holdfast(
                                    "agent",
                                    "--name",
                                    "node-3",
                                    "--server",
                                    cluster.server().url(),
                                    "--join",
                                    cluster.api().createJoinToken().token(),
                                    "--data-dir",
                                    cluster.sandbox().root().resolve("node-3"),
                                    "--zfs-pool",
                                    wrong[0])
                            .toArray()));
            assertThat(agent.awaitExit()).isEqualTo(2);
            assertThat(agent.output()).contains(wrong[1]);
        }
        assertThat(cluster.api().nodes()).hasSize(2);
    }

    private OperationInfo beginCreate(Volume volume) {
        return cluster.api()
                .createVolume(
                        volume.name(),
                        new VolumeRequest(SIZE, null, null).placed(VolumeKind.LOCAL, home.name()),
                        ChangeOptions.NO_WAIT);
    }

    private Volume create(String name) {
        Volume volume = cluster.volume(name);
        cluster.succeed(beginCreate(volume));
        return volume;
    }

    private Volume make(String name, VolumeRequest request) {
        Volume volume = cluster.volume(name);
        cluster.succeed(cluster.api().createVolume(volume.name(), request, Cluster.WAIT));
        return volume;
    }

    /** Attaches it, and returns its directory. */
    private Path mount(Volume volume) {
        return zfs.see(Path.of(URI.create(volume.attach(volume.holders().get(0)))));
    }

    private String holdfast(Object... arguments) {
        return cluster.sandbox()
                .start(
                        "cli-" + System.nanoTime(),
                        zfs.inside(Sandbox.holdfast(arguments).toArray()),
                        Map.of(
                                "HOLDFAST_URL",
                                cluster.server().url().toString(),
                                "HOLDFAST_TOKEN",
                                cluster.server().token(),
                                "HOLDFAST_MOUNT_DIR",
                                cluster.sandbox().root().resolve("mounts").toString()))
                .succeed()
                .strip();
    }

    private static void discard(String dataset, Path mountPoint) {
        zfs.run("umount", mountPoint);
        Await.until(
                dataset + " to be idle",
                () -> zfs.start("zfs", "destroy", dataset).awaitExit() == 0);
    }

    private static String datasetOf(Volume volume) {
        VolumeInfo info = volume.info();
        return "tank/" + info.replicas().get(0).node() + "/" + info.id();
    }

    private static byte[] write(Path file, int mebibytes) throws IOException {
        byte[] bytes = new byte[mebibytes << 20];
        ThreadLocalRandom.current().nextBytes(bytes);
        Files.write(file, bytes);
        return bytes;
    }
}
