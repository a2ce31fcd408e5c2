package system.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.Version;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import system.backups.Backups;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Program;
import system.harness.Releases;
import system.harness.Sandbox;
import system.harness.VerifyingWriter;
import system.harness.Volume;
import system.kubernetes.FileWriter;
import system.kubernetes.Host;
import system.snapshots.Content;

/** Builds 0.3.0 from its commit, and takes a cluster of it to this release and back, under writers and a mount. */
@LongRun
final class UpgradeFromTheLastReleaseIT {
    private static final String COMMIT = "72e0797";
    private static final Size SIZE = Size.mebibytes(8);
    private static final Duration ALL_NODES = Await.PATIENCE.multipliedBy(3);
    private static final Path ROOT =
            Path.of(System.getProperty("holdfast.root")).toAbsolutePath();
    private static final Path OLD = Path.of(System.getProperty("java.io.tmpdir"), "holdfast-build-" + COMMIT);

    @BeforeAll
    static void buildTheLastRelease() throws IOException, InterruptedException {
        String script = "[ -e built ] || { git -C \"$0\" archive " + COMMIT
                + " | tar -x && mvn -B -q -Dquick -Dmaven.test.skip -pl infra/agent,infra/server,infra/cli -am package && touch built; }";
        Process build = new ProcessBuilder("sh", "-c", script, ROOT.toString())
                .directory(Files.createDirectories(OLD).toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(build.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(build.waitFor()).as(output).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "on"})
    void writersOnlyPauseAndARollbackWaitsForWhatWasAttachedSince(String tls) throws IOException {
        try (Cluster cluster = Cluster.ofNodes(3)
                        .launcher(OLD.resolve("holdfast"))
                        .agentFlags(node -> Stream.concat(Releases.flags(node).stream(), Stream.of("--nbd-tls", tls))
                                .toList())
                        .start();
                Host host = new Host(cluster)) {
            try {
                upgrade(cluster, host);
            } catch (RuntimeException | AssertionError e) {
                cluster.printDiagnosis(System.err);
                throw e;
            }
        }
    }

    private static void upgrade(Cluster cluster, Host host) throws IOException {
        Map<Volume, Ledger> ledgers = new LinkedHashMap<>();
        for (int number = 0; number < 4; number++) {
            Volume volume = cluster.createVolume("old-" + number, SIZE, 3);
            ledgers.put(volume, Ledger.filled(volume.attach(cluster.node(1 + number % 3)), SIZE));
        }
        List<VerifyingWriter> writers = ledgers.entrySet().stream()
                .map(each -> VerifyingWriter.start(each.getKey().uri(), each.getValue()))
                .toList();
        Volume idle = cluster.createVolume("idle", SIZE, 3);
        Ledger.filled(idle.attach(cluster.node(1)), SIZE);
        idle.detach();
        cluster.succeed(cluster.api().snapshots().take(idle.name(), new SnapshotName("unreserved"), Cluster.WAIT));
        Volume mounted = cluster.createVolume("mounted", Size.mebibytes(16), 3);
        Path directory = Files.createDirectories(cluster.sandbox().root().resolve("mnt"));
        Object[] mount = {"volume", "mount", mounted.name(), directory, "--node", "node-1"};
        host.launch(OLD.resolve("holdfast"), mount).succeed();
        FileWriter file = FileWriter.syncing(host.see(directory).resolve("file"));
        Size reserved = cluster.info(cluster.node(1)).reservedBytes();
        cluster.server().stop();
        cluster.server().runWith(Sandbox.holdfast().get(0));
        cluster.revive();
        Releases releases = new Releases(cluster);
        Version version = releases.builtIn();
        releases.install(version, "node-1", "node-2", "node-3");
        releases.awaitReported(version);
        assertThat(cluster.cli("upgrade", "start", version, "--dry-run").succeed())
                .contains("can start", "before a rollback", "new-engine");

        cluster.cliWithin(ALL_NODES, "upgrade", "start", version).succeed();
        assertEngines(cluster, false);
        Await.until(
                "the snapshot of 0.3.0 to be reserved",
                () -> cluster.info(cluster.node(1)).reservedBytes(),
                reserved.plus(SIZE).plus(Size.mebibytes(1))::equals);
        Volume fresh = cluster.createVolume("fresh", SIZE, 3);
        Ledger freshLedger = Ledger.filled(fresh.attach(cluster.node(2)), SIZE);
        Program refused = cluster.cli("upgrade", "rollback");
        assertThat(refused.awaitExit()).isNotZero();
        assertThat(refused.output()).contains("Detach fresh");
        freshLedger.assertIntact(fresh.uri());
        fresh.detach();
        cluster.cliWithin(ALL_NODES, "upgrade", "rollback").succeed();
        writers.forEach(VerifyingWriter::awaitProgress);
        assertEngines(cluster, true);
        cluster.cli("snapshot", "create", "idle", "by-old-agents").succeed();
        Backups target = Backups.add(
                cluster,
                "nas",
                Backups.in(Files.createDirectory(cluster.sandbox().root().resolve("nas"))));
        assertThat(cluster.awaitEnd(target.begin(idle, "early")).reason().detail())
                .contains("yet to be upgraded");
        assertThat(target.list()).isEmpty();

        releases.awaitReported(version);
        cluster.cliWithin(ALL_NODES, "upgrade", "start", version).succeed();
        cluster.cli("upgrade", "finalise").succeed();
        cluster.cli("snapshot", "create", "old-0", "after").succeed();
        assertEngines(cluster, false);
        writers.forEach(VerifyingWriter::awaitProgress);
        Volume busy = cluster.volume("old-1");
        target.take(busy, "first");
        writers.forEach(VerifyingWriter::awaitProgress);
        writers.forEach(VerifyingWriter::close);
        List.of(idle, busy).forEach(volume -> target.take(volume, "last"));
        busy.await("to keep only the newest base", volume -> volume.snapshotCount() == 1);
        for (Volume volume : List.of(idle, busy)) {
            assertThat(target.restored(target.get(volume, "last"))).isEqualTo(new Content(volume).onReplicas());
        }

        byte[] written = file.finish();
        host.holdfast("volume", "unmount", mounted.name()).succeed();
        mounted.assertReplicasIdentical();
        host.holdfast(mount).succeed();
        assertThat(host.see(directory).resolve("file")).hasBinaryContent(written);
        host.holdfast("volume", "unmount", mounted.name()).succeed();
        Await.until("nothing to be left", host::leftovers, List::isEmpty);

        ledgers.put(fresh, freshLedger);
        ledgers.forEach((volume, ledger) -> {
            volume.detach();
            assertThat(volume.events("volume.detached"))
                    .singleElement()
                    .matches(detached -> detached.data().path("clean").asBoolean());
            assertThat(volume.events("replica.failed")).isEmpty();
            volume.assertReplicasHold(ledger, 3);
            ledger.assertIntact(volume.attach(cluster.node(3)));
        });
        cluster.awaitNoLeaks();
        System.out.println("The longest pauses: "
                + writers.stream().map(VerifyingWriter::longestPause).toList());
    }

    private static void assertEngines(Cluster cluster, boolean ofTheLastRelease) {
        assertThat(cluster.nodes())
                .allMatch(node -> ofTheLastRelease
                        == node.storageProcesses().stream()
                                .anyMatch(pid -> pid.arguments().stream().anyMatch(word -> word.contains("quorum"))));
    }
}
