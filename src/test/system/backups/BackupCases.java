package system.backups;

import static dev.holdfast.commands.operation.OperationState.COMPENSATED;
import static dev.holdfast.commands.operation.OperationState.FAILED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static system.harness.AgentProxy.ofType;
import static system.harness.Cluster.problemOf;
import static system.harness.Cluster.refusalOf;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.Problem;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.FileTree;
import system.harness.Hold;
import system.harness.NbdClient;
import system.harness.Node;
import system.harness.Pid;
import system.harness.S3Server;
import system.harness.SharedCluster;
import system.harness.SmallDisk;
import system.harness.Unchecked;
import system.harness.Volume;
import system.snapshots.Content;

/** Backups, restores and standby volumes, on a real S3 server and in directories. */
public final class BackupCases {
    @RegisterExtension
    static final SharedCluster SHARED = Clusters.THREE_PROXIED_NODES;

    private static final Size SIZE = Size.mebibytes(96);
    private static final int BLOCK = 4096;
    private static S3Server s3;

    private final Cluster cluster = SHARED.get();
    private final Random random = new Random(1);
    private Path directory;

    @BeforeAll
    static void startS3() {
        s3 = new S3Server();
    }

    @AfterAll
    static void stopS3() {
        s3.close();
    }

    @Test
    void onlyChangesAreSentAndAnyBackupCanBeDeleted() {
        Backups target = inDirectory();
        cluster.succeed(cluster.api()
                .createVolume(new VolumeName("data"), new VolumeRequest(SIZE, 2, Map.of("team", "a")), Cluster.WAIT));
        Volume data = cluster.volume("data");
        Volume other = cluster.createVolume("other", SIZE, 3);
        Content content = new Content(data);
        data.attach(cluster.node(1));
        other.attach(cluster.node(2));
        write(data, 56, 16);
        write(other, 0, 4);
        String firstBytes = content.asRead();
        OperationInfo beside = target.begin(other, "first");
        BackupInfo first = target.take(data, "first");
        cluster.succeed(beside);
        assertThat(first.uploadedBytes().bytes()).as("holes are not stored").isBetween(16L << 20, 17L << 20);

        // Neither of the replicas that the first backup knew is left.
        for (VolumeInfo.ReplicaInfo replica : data.info().replicas()) {
            data.removeReplica(replica.id());
            data.awaitHealthy();
        }
        data.move(cluster.node(3));
        cluster.succeed(content.beginExpand(Size.mebibytes(100)));
        scatter(data, 56, 16, 60);
        content.io("write -z 56M 8M", "write -P 7 99M 4k");
        String secondBytes = content.asRead();
        Hold upload = cluster.proxy().holdOrders(ofType(Order.UploadBackup.class));
        OperationInfo taking = target.begin(data, "second");
        assertThat(((Order.UploadBackup) upload.await().order()).base().backupId())
                .isEqualTo(first.id());
        assertThat(target.begin(data, "Second").id()).as("a repeat joins it").isEqualTo(taking.id());
        assertThat(target.get(data, "second").state()).isEqualTo(BackupState.CREATING);
        content.io("write -P 9 60M 1M");
        data.detach();
        upload.release();
        cluster.succeed(taking);
        BackupInfo second = target.get(data, "second");
        assertThat(second.uploadedBytes().bytes()).isLessThan(2L * 60 * BLOCK);
        assertThat(target.take(data, "first")).as("a late repeat takes none").isEqualTo(first);
        Await.until("only the newest base to be kept", () -> content.names().size() == 1);

        assertThat(target.restored(first)).isEqualTo(firstBytes);
        assertThat(target.restored(target.get(other, "first"))).isEqualTo(new Content(other).asRead());
        long before = bytesIn(directory);
        cluster.succeed(target.beginDelete(first));
        assertThat(before - bytesIn(directory)).isGreaterThan(7L << 20);
        data.delete();
        cluster.succeed(target.beginRestore(second, "data", null, false));
        assertThat(data.info().labels()).isEqualTo(Map.of("team", "a"));
        assertThat(data.info().replicas()).hasSize(2);
        assertThat(content.onReplicas()).isEqualTo(secondBytes);

        target.list().stream().map(target::beginDelete).toList().forEach(cluster::succeed);
        assertThat(target.list()).isEmpty();
        assertThat(bytesIn(directory)).isLessThan(BLOCK);
        Await.until(
                "the base of a deleted backup to go",
                () -> new Content(other).names().isEmpty());
    }

    @Test
    void aBackupARestoreAndACleanUpOutliveTheirNodeAndTheServer() throws IOException {
        try (Valve valve = new Valve(s3.endpoint())) {
            Backups target = Backups.add(cluster, "s3", Backups.in(s3, valve.endpoint()));
            Volume data = cluster.createVolume("data", Size.mebibytes(256), 3);
            Content content = new Content(data);
            data.attach(cluster.node(1));
            List.of(0, 64, 128, 192).forEach(offset -> write(data, offset, 16));
            String bytes = content.asRead();

            valve.stallAfter(Size.mebibytes(56));
            OperationInfo backup = target.begin(data, "first");
            valve.awaitStall();
            content.io("write -P 1 0 8M", "read -P 1 0 8M");
            assertNoSecretShows();
            Node sender = nodeAtWorkOn(backup);
            sender.powerOff();
            restartServer();
            long sent = valve.carried();
            valve.open();
            cluster.succeed(backup);
            assertThat(valve.carried() - sent)
                    .as("what another node sent of the 64 MiB")
                    .isLessThan(52L << 20);
            BackupInfo first = target.get(data, "first");

            String degraded = content.asRead();
            BackupInfo second = target.take(data, "second");
            cluster.revive();

            valve.stallAfter(Size.mebibytes(20));
            OperationInfo restore = target.beginRestore(first, "copy", 1, false);
            valve.awaitStall();
            assertThat(refusalOf(() -> target.beginDelete(first))).isEqualTo("target-in-use");
            killAgentAndServer(restore, valve);
            cluster.succeed(restore);
            assertThat(new Content(cluster.volume("copy")).onReplicas()).isEqualTo(bytes);

            content.io("write -P 2 66M 4M");
            String last = content.asRead();
            BackupInfo third = target.take(data, "third");
            cluster.succeed(target.beginDelete(first));
            assertThat(target.restored(second)).isEqualTo(degraded);
            valve.stallAfter(Size.mebibytes(2));
            OperationInfo deletion = target.beginDelete(second);
            valve.awaitStall();
            killAgentAndServer(deletion, valve);
            cluster.succeed(deletion);
            assertThat(target.list()).containsExactly(third);
            assertThat(target.restored(third)).isEqualTo(last);
        }
    }

    @Test
    void aCancelledBackupLeavesNothingEvenIfItWasStoredWhole() {
        Backups target = inDirectory();
        Volume data = filled("data", 1);
        Hold result = cluster.proxy().holdResults(ofType(Order.UploadBackup.class));
        OperationInfo backup = target.begin(data, "first");
        result.await();
        assertThat(target.list()).extracting(BackupInfo::state).containsExactly(BackupState.CREATING);

        assertThat(cluster.awaitEnd(cluster.api().cancel(backup.id(), ChangeOptions.NO_WAIT))
                        .state())
                .isEqualTo(COMPENSATED);
        assertThat(target.list()).isEmpty();
        result.release();
        Await.until("the target to be cleaned up", () -> bytesIn(directory) < BLOCK);
        Await.until("its snapshot to go", () -> new Content(data).names().isEmpty());
        assertThat(target.list()).isEmpty();
    }

    @Test
    void damageOnAReplicaNeverGetsIntoABackup() {
        Backups target = inDirectory();
        Volume data = filled("data", 3);
        Content content = new Content(data);
        target.take(data, "first");
        content.io("write -P 5 1M 1M");
        String bytes = content.asRead();
        data.detach();

        Hold upload = cluster.proxy().holdOrders(ofType(Order.UploadBackup.class));
        OperationInfo backup = target.begin(data, "second");
        Node sender = cluster.proxy().nodeOf(cluster, upload.await());
        Path layer = content.chains().stream()
                .map(chain -> chain.get(1))
                .filter(file -> file.startsWith(sender.directory()))
                .findAny()
                .orElseThrow();
        rot(layer, (byte) 5);
        upload.release();
        assertThat(cluster.awaitEnd(backup).reason().code()).isEqualTo(Reason.Code.SOURCE_DAMAGED);
        assertThat(target.list()).hasSize(1);

        data.awaitHealthy();
        assertThat(target.restored(target.take(data, "second"))).isEqualTo(bytes);
    }

    @Test
    void troubleWithATargetIsNamedAndNeverYieldsWrongBytes() throws IOException {
        assumeTrue(SmallDisk.isPossible(), "A full target needs the right to mount.");
        directory = Files.createTempDirectory(cluster.sandbox().root(), "small");
        try (SmallDisk disk = SmallDisk.inMemory(cluster.sandbox(), directory, 16)) {
            Backups target = Backups.add(cluster, "small", Backups.in(directory));
            TargetRequest wrong = new TargetRequest(Backups.in(directory).url(), "wrong", null, null, null, null);
            assertThat(refusalOf(() -> Backups.add(cluster, "small", wrong))).isEqualTo("wrong-passphrase");
            Volume data = filled("data", 1);
            BackupInfo first = target.take(data, "first");

            write(data, 32, 16);
            OperationInfo full = cluster.awaitEnd(target.begin(data, "second"));
            assertThat(full.reason().code()).isEqualTo(Reason.Code.TARGET_FAILED);
            assertThat(full.reason().detail()).contains(directory.toString(), "full");
            disk.makeRoom();
            Await.until(
                    "the failed backup to be cleaned up",
                    () -> bytesIn(directory) < first.uploadedBytes().bytes() + 16 * BLOCK);

            Path pack = files(directory)
                    .max(Comparator.comparingLong(file -> file.toFile().length()))
                    .orElseThrow();
            byte[] altered = Files.readAllBytes(pack);
            altered[altered.length / 2] ^= 1;
            Files.write(pack, altered);
            OperationInfo restore = cluster.awaitEnd(target.beginRestore(first, "copy", 1, false));
            assertThat(restore.state()).isEqualTo(COMPENSATED);
            assertThat(restore.reason().detail()).contains(pack.getFileName().toString());
            assertThat(cluster.volume("copy").exists()).isFalse();
            Files.delete(pack);
            OperationInfo verify = target.verify(first);
            assertThat(verify.state()).isEqualTo(FAILED);
            assertThat(verify.reason().detail()).contains(pack.getFileName().toString(), "missing");

            assertThat(target.get(data, "first").state()).isEqualTo(BackupState.DAMAGED);

            // The next backup cannot build on that one, and so reads everything.
            new Content(data).io("write -z 32M 16M");
            assertThat(target.restored(target.take(data, "second"))).isEqualTo(new Content(data).asRead());
        }
        Problem absent =
                problemOf(() -> new Backups(cluster, new TargetName("small")).begin(cluster.volume("data"), "third"));
        assertThat(absent.code()).isEqualTo("target-failed");
        assertThat(absent.detail()).contains("small", directory.toString());
    }

    @Test
    void noBackupBuildsOnAnAlteredObject() throws IOException {
        Backups target = inDirectory();
        Volume data = filled("data", 1);
        Volume other = filled("other", 1);
        BackupInfo first = target.take(data, "first");
        Path pack = files(directory)
                .filter(file -> file.toString().endsWith(".pack"))
                .findAny()
                .orElseThrow();
        target.take(other, "first");
        byte[] altered = Files.readAllBytes(pack);
        altered[altered.length / 2] ^= 1;
        Files.write(pack, altered);

        OperationInfo beside = target.begin(other, "second");
        assertThat(target.restored(target.take(data, "second"))).isEqualTo(new Content(data).asRead());
        cluster.succeed(beside);
        assertThat(target.list())
                .filteredOn(backup -> backup.state() != BackupState.READY)
                .extracting(BackupInfo::id, BackupInfo::state)
                .containsExactly(tuple(first.id(), BackupState.DAMAGED));

        Hold cleanUp = cluster.proxy().holdOrders(ofType(Order.CleanUpTarget.class));
        OperationInfo deletion = target.beginDelete(first);
        cleanUp.await();
        assertThat(refusalOf(() -> cluster.api().backups().removeTarget(target.name(), false, Cluster.WAIT)))
                .isEqualTo("target-in-use");
        cleanUp.release();
        cluster.succeed(deletion);
        assertThat(files(directory))
                .noneMatch(file -> file.equals(pack) || file.toString().endsWith(".damaged"));
        cluster.succeed(cluster.api().backups().removeTarget(target.name(), false, Cluster.WAIT));
    }

    @Test
    void aStandbyAlwaysHoldsOneWholeBackupAndIsPromotedWithTheNewest() throws IOException {
        Backups target = inDirectory();
        Volume data = filled("data", 1);
        Content source = new Content(data);
        BackupInfo first = target.take(data, "first");
        cluster.succeed(target.beginRestore(first, "standby", 2, true));
        Volume standby = cluster.volume("standby");
        Content copy = new Content(standby);
        assertThat(standby.info().standby().takenAt()).isEqualTo(first.takenAt());
        assertThat(refusalOf(() -> standby.beginAttach(cluster.node(1)))).isEqualTo("volume-standby");

        cluster.succeed(source.beginExpand(Size.mebibytes(128)));
        scatter(data, 0, 4, 50);
        source.io("write -z 1M 1M", "write -P 3 127M 1M");
        String secondBytes = source.asRead();
        BackupInfo second = target.take(data, "second");
        standby.await(
                "to follow", volume -> second.id().equals(volume.standby().backup()) && volume.snapshotCount() == 0);
        assertThat(copy.onReplicas()).isEqualTo(secondBytes);

        Hold prepared = cluster.proxy().holdResults(ofType(Order.PrepareRestore.class));
        write(data, 2, 4);
        String thirdBytes = source.asRead();
        target.take(data, "third");
        prepared.await(2);
        cluster.awaitEnd(
                cluster.api().cancel(standby.awaitRunning(OperationKind.FOLLOW).id(), ChangeOptions.NO_WAIT));
        assertThat(standby.replicas(ReplicaState.IN_SYNC)).hasSize(2);
        assertThat(standby.info().standby().backup()).isEqualTo(second.id());
        prepared.release();

        Path away = Path.of(directory + ".away");
        Files.move(directory, away);
        standby.await(
                "to tell of its target",
                volume -> String.valueOf(volume.standby().trouble()).contains(directory.toString()));
        assertThat(refusalOf(() -> cluster.api().backups().promote(standby.name(), false, Cluster.WAIT)))
                .isEqualTo("target-failed");
        Files.move(away, directory);

        // Another cluster has taken a backup, and its descriptor has been cut short.
        Path unreadable =
                directory.resolve("backups/" + first.volumeId() + "/" + BackupId.next(Ids.secure()) + ".backup");
        Files.write(unreadable, new byte[100]);
        assertThat(problemOf(() -> cluster.api().backups().promote(standby.name(), false, Cluster.WAIT))
                        .detail())
                .contains(unreadable.getFileName().toString());
        BackupInfo newest = target.list().get(3);
        assertThat(newest.state()).isEqualTo(BackupState.DAMAGED);
        assertThat(newest.volume()).isEqualTo(data.name());
        assertThat(problemOf(() -> target.beginRestore(newest, "copy", 1, false))
                        .detail())
                .contains(unreadable.getFileName().toString());
        cluster.succeed(target.beginDelete(newest));
        assertThat(unreadable).doesNotExist();

        cluster.succeed(target.beginDelete(second));
        cluster.succeed(cluster.api().backups().promote(standby.name(), false, Cluster.WAIT));
        assertThat(standby.info().standby()).isNull();
        standby.attach(cluster.node(1));
        standby.await("to have no snapshot left", volume -> volume.snapshotCount() == 0);
        assertThat(copy.asRead()).isEqualTo(thirdBytes).isEqualTo(copy.onReplicas());
    }

    private Backups inDirectory() {
        directory =
                Unchecked.get(() -> Files.createTempDirectory(cluster.sandbox().root(), "target"));
        return Backups.add(cluster, "nfs", Backups.in(directory));
    }

    private Volume filled(String name, int replicas) {
        Volume volume = cluster.createVolume(name, SIZE, replicas);
        volume.attach(cluster.node(1));
        write(volume, 0, 4);
        return volume;
    }

    private void write(Volume volume, int offsetMiB, int lengthMiB) {
        Unchecked.run(() -> {
            try (NbdClient client = NbdClient.open(volume.uri())) {
                for (long mib = offsetMiB; mib < offsetMiB + lengthMiB; mib++) {
                    client.write(mib << 20, noise(1 << 20));
                }
                client.flush();
            }
        });
    }

    private void scatter(Volume volume, int offsetMiB, int lengthMiB, int blocks) {
        Unchecked.run(() -> {
            try (NbdClient client = NbdClient.open(volume.uri())) {
                for (int block = 0; block < blocks; block++) {
                    client.write(
                            ((long) offsetMiB << 20) + (long) random.nextInt((lengthMiB << 20) / BLOCK) * BLOCK,
                            noise(BLOCK));
                }
                client.flush();
            }
        });
    }

    private ByteBuffer noise(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }

    /** Changes one of the file's bytes that have that value, as a disk would. */
    private static void rot(Path layer, byte value) {
        Unchecked.run(() -> {
            FileTime time = Files.getLastModifiedTime(layer);
            int offset = new String(Files.readAllBytes(layer), ISO_8859_1)
                    .indexOf(String.valueOf((char) value).repeat(BLOCK));
            try (FileChannel file = FileChannel.open(layer, StandardOpenOption.WRITE)) {
                file.write(ByteBuffer.wrap(new byte[] {-1}), offset);
            }
            Files.setLastModifiedTime(layer, time);
        });
    }

    private Node nodeAtWorkOn(OperationInfo operation) {
        String waitingOn =
                cluster.api().operation(operation.id(), Duration.ZERO).waitingOn();
        return cluster.node(new NodeName(waitingOn.substring(waitingOn.lastIndexOf(' ') + 1)));
    }

    /** The node is back before it is missed. */
    private void killAgentAndServer(OperationInfo operation, Valve valve) {
        Node node = nodeAtWorkOn(operation);
        List<Pid> workers = ProcessHandle.of(node.agent().value()).stream()
                .flatMap(ProcessHandle::children)
                .filter(child -> child.info().commandLine().orElse("").endsWith("WorkerMain"))
                .flatMap(child -> Pid.of(child.pid()).stream())
                .toList();
        cluster.server().kill();
        node.kill();
        assertThat(workers).isNotEmpty().allSatisfy(Pid::awaitEnd);
        valve.open();
        node.start();
        cluster.revive();
    }

    private void restartServer() {
        cluster.server().kill();
        cluster.server().start();
    }

    private void assertNoSecretShows() {
        String key = cluster.server()
                .database()
                .column("select document::json ->> 'key' from target_secrets")
                .get(0);
        List<String> places = new ArrayList<>(cluster.server().database().column("select events::text from events"));
        cluster.sandbox().processes().stream()
                .flatMap(pid -> Stream.of("cmdline", "environ").map(file -> Path.of("/proc/" + pid.value(), file)))
                .map(file -> Files.exists(file) ? FileTree.text(file) : "")
                .forEach(places::add);
        files(cluster.sandbox().root())
                .filter(file -> file.toString().matches(".*\\.(log|json)"))
                .map(FileTree::text)
                .forEach(places::add);
        assertThat(places)
                .anyMatch(text -> text.contains("WorkerMain"))
                .noneMatch(
                        text -> Stream.of(key, s3.secretKey(), "correct horse").anyMatch(text::contains));
    }

    private static Stream<Path> files(Path root) {
        return FileTree.deepestFirst(root).filter(Files::isRegularFile);
    }

    /** Without the control plane's own backup. */
    private static long bytesIn(Path root) {
        return Stream.of("data", "backups")
                .map(root::resolve)
                .flatMap(BackupCases::files)
                .mapToLong(file -> file.toFile().length())
                .sum();
    }
}
