package system.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.UpgradeRequest;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.ClusterCommand.SteerUpgrade;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeRequest;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import system.backups.Backups;
import system.feed.Kcat;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.PlainHttp;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Releases;
import system.harness.Sandbox;
import system.harness.Server;
import system.harness.SharedCluster;
import system.harness.VerifyingWriter;
import system.harness.Volume;
import system.snapshots.Content;

/** Two servers on one PostgreSQL and one Kafka. */
final class SeveralServersIT {
    @RegisterExtension
    static final SharedCluster SHARED =
            new SharedCluster(Cluster.ofNodes(2).servers(2).withKafka().agentFlags(Releases::flags));

    private final Cluster cluster = SHARED.get();
    private final List<EventInfo> lostBefore = Once.nodesLost(cluster);

    @ParameterizedTest
    @EnumSource
    void rebuildsGoOnWithoutTheServerThatRanThem(Outage outage) {
        Rebuilds rebuilds = Rebuilds.begin(cluster, 2);
        int outages = cluster.server().database().outages().size();
        outage.strike(cluster);
        assertThat(cluster.cli("volume", "list").succeed()).contains("copied-1");
        rebuilds.finish();
        cluster.revive();

        rebuilds.assertEachCopiedOnce();
        assertThat(cluster.server().database().outages()).hasSize(outages);
        assertWhole();
    }

    @ParameterizedTest
    @EnumSource
    void anUpgradeGoesOnWithoutTheServerThatRanIt(Outage outage) {
        Releases releases = new Releases(cluster);
        Version next = releases.later(0, cluster.api().cluster().upgrades().size() + 1);
        releases.install(next, "node-1", "node-2");
        releases.awaitReported(next);
        Volume volume = cluster.createVolume("busy", Size.mebibytes(4), 2);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), Size.mebibytes(4));

        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            OperationInfo upgrade =
                    cluster.api().cluster().upgrade(new UpgradeRequest(next, null, null, null), ChangeOptions.NO_WAIT);
            Await.until("the first node's turn", () -> !nodesStarted(upgrade).isEmpty());
            Server victim = outage.strike(cluster);
            Instant struck = Instant.now();
            assertThat(cluster.succeed(upgrade).endedAt())
                    .as("the end, after %s was struck", victim.url())
                    .isAfter(struck);
            writer.awaitProgress();
            cluster.revive();
            assertThat(nodesStarted(upgrade)).hasSize(2).doesNotHaveDuplicates();
            cluster.succeed(cluster.api().cluster().steer(upgrade.id(), SteerUpgrade.Action.FINALISE, Cluster.WAIT));
        }

        ledger.assertIntact(volume.uri());
        cluster.nodes().forEach(node -> releases.assertRuns(node, next));
        assertThat(volume.events("rebuild.started")).isEmpty();
        Once.assertNothingLostOrDoneTwice(cluster);
    }

    @ParameterizedTest
    @EnumSource
    @LongRun
    void scheduledBackupsGoOnWithoutTheServerThatRanThem(Outage outage) throws IOException {
        Backups target = Backups.add(
                cluster,
                "nas",
                Backups.in(Files.createTempDirectory(cluster.sandbox().root(), "nas")));
        List<Volume> volumes = Stream.of("first", "second")
                .map(name -> cluster.createVolume(name, Size.mebibytes(4), 2))
                .toList();
        for (Volume volume : volumes) {
            Ledger.filled(volume.attach(cluster.node(1)), Size.mebibytes(4));
            cluster.cli(
                            "schedule",
                            "set",
                            "often",
                            "--volume",
                            volume.name(),
                            "--every",
                            "5s",
                            "--keep",
                            "1",
                            "--target",
                            "nas")
                    .succeed();
        }
        Await.until("a backup to begin", () -> !target.list().isEmpty());
        outage.strike(cluster);
        volumes.forEach(volume -> Ledger.filled(volume.uri(), Size.mebibytes(1)));
        Instant written = Instant.now();
        for (Volume volume : volumes) {
            Backups.awaitWorkers(
                    volume.name() + " to have a new backup, and none of the old",
                    () -> cluster.api().backups().list(target.name(), volume.name()).stream()
                            .filter(backup -> backup.takenAt() != null)
                            .toList(),
                    taken -> taken.stream().anyMatch(backup -> backup.state() == BackupState.READY)
                            && taken.stream()
                                    .allMatch(backup -> backup.takenAt().isAfter(written)));
        }
        cluster.revive();

        for (Volume volume : volumes) {
            cluster.cli("schedule", "delete", "often", "--volume", volume.name())
                    .succeed();
        }
        for (Volume volume : volumes) {
            BackupInfo last = target.take(volume, "last");
            assertThat(cluster.servers())
                    .allSatisfy(server -> assertThat(server.api().backups().list(target.name(), volume.name()))
                            .contains(last));
            volume.await("to keep only the newest base", info -> info.snapshotCount() == 1);
            assertThat(target.restored(last)).isEqualTo(new Content(volume).onReplicas());
        }
        assertWhole();
    }

    @Test
    void eachCreateIsMadeOnceThoughBothServersGetItAndPostgresRestarts()
            throws InterruptedException, ExecutionException {
        int count = 40;
        ExecutorService clients = Executors.newFixedThreadPool(8);
        List<Future<OperationInfo>> answers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            VolumeName name = new VolumeName("load-" + i);
            VolumeRequest request =
                    Json.MAPPER.convertValue(Map.of("size", "1Mi", "replicaCount", 2), VolumeRequest.class);
            ChangeOptions keyed = new ChangeOptions(Duration.ofSeconds(5), name.value(), null, null);
            for (Server server : cluster.servers()) {
                answers.add(clients.submit(() -> Await.until(
                        "the create of " + name,
                        () -> server.api().createVolume(name, request, keyed),
                        create -> create.state() != OperationState.RUNNING)));
            }
        }
        clients.shutdown();
        for (int after : List.of(10, 40)) {
            answers.get(after).get();
            Await.present("PostgreSQL", cluster.server()::postgres).quit();
        }

        Set<OperationId> creates = new HashSet<>();
        for (Future<OperationInfo> answer : answers) {
            creates.add(cluster.succeed(answer.get()).id());
        }
        assertThat(creates).hasSize(count);
        assertThat(cluster.api().volumes()).hasSize(count).allMatch(volume -> volume.health() == Health.HEALTHY);
        assertWhole();
    }

    @Test
    void aNodeThatDiesIsNoticedOnceWhicheverServerItTalkedTo() {
        cluster.node(2).kill();
        cluster.awaitReachable(cluster.node(2), false);
        cluster.revive();
        assertThat(Once.nodesLost(cluster)).hasSize(lostBefore.size() + 1);
    }

    @Test
    void aFloodIsRefusedWithRetryAfterWhileAgentsAreStillHeard() throws SQLException {
        Server server = cluster.server();
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        List<CompletableFuture<HttpResponse<String>>> flood = new ArrayList<>();
        try (Connection connection = server.database().connect();
                java.sql.Statement statement = connection.createStatement()) {
            // With the views held and an event to wait for, every read keeps its thread.
            connection.setAutoCommit(false);
            statement.execute("select from processor_tokens where processor = 'views' for update");
            new PlainHttp(server.url(), Map.of()).send("DELETE", "/v1/volumes/unauthorised", "");
            for (int i = 0; i < 600; i++) {
                flood.add(http.sendAsync(
                        HttpRequest.newBuilder(server.url().resolve("/v1/nodes"))
                                .header("Authorization", "Bearer " + server.token())
                                .build(),
                        HttpResponse.BodyHandlers.ofString()));
            }
            flood.forEach(CompletableFuture::join);
        }

        assertThat(flood)
                .map(CompletableFuture::join)
                .allSatisfy(answer -> {
                    assertThat(answer.statusCode()).isIn(429, 503);
                    assertThat(answer.headers().firstValue("Retry-After")).contains("1");
                })
                .filteredOn(answer -> answer.body().contains("too many requests"))
                .isNotEmpty();
        cluster.createVolume("afterwards", Size.mebibytes(1), 2);
        assertWhole();
    }

    @Test
    void aServerWithAKafkaOfItsOwnMayNotJoin() {
        Database database = cluster.server().database();
        Program third = cluster.sandbox()
                .start(
                        "third",
                        Sandbox.holdfast(
                                "server",
                                "--data-dir",
                                "third",
                                "--port",
                                Ports.free(),
                                "--kafka-port",
                                Ports.free(),
                                "--database-url",
                                database.url()),
                        Map.of("HOLDFAST_DATABASE_PASSWORD", database.password()));
        assertThat(third.awaitExit()).isEqualTo(2);
        assertThat(third.output().lines())
                .singleElement()
                .asString()
                .contains("is running on this database", "--kafka-bootstrap");
    }

    @Test
    void aHoldReachesEveryServerAndOneServerRecoversForAll() {
        Volume volume = cluster.createVolume("kept", Size.mebibytes(1), 2);
        Server first = cluster.server();
        Server second = cluster.servers().get(1);
        second.stop();
        second.startForRecovery("--recover");
        Await.until(
                "the hold to reach the first",
                () -> first.http().get("/q/health/ready").body().contains("recoveryPending"));
        Await.until(
                "the first to know of the second",
                () -> first.http().get("/v1/recover").body().contains("Stop all servers but one"));

        second.stop();
        String plan = Await.until(
                        "every node to report",
                        () -> first.http().get("/v1/recover"),
                        answer -> answer.status() == 200
                                && answer.json().path("obstacles").isEmpty())
                .at("/id");
        cluster.cli("recover", "--confirm", plan).succeed();
        second.start();
        cluster.succeed(second.api()
                .attach(volume.name(), new AttachRequest(cluster.node(1).name(), null), Cluster.WAIT));
    }

    private List<String> nodesStarted(OperationInfo upgrade) {
        return cluster.api().events(null).stream()
                .filter(event ->
                        upgrade.id().equals(event.operationId()) && event.type().contains("upgrade.node-started"))
                .map(event -> event.data().path("node").toString())
                .toList();
    }

    private void assertWhole() {
        Once.assertNothingLostOrDoneTwice(cluster);
        assertThat(Once.nodesLost(cluster)).isEqualTo(lostBefore);
        Kcat kafka = Kcat.of(cluster);
        kafka.awaitAll(cluster.server());
        Set<String> volumes = cluster.api().volumes().stream()
                .map(volume -> volume.id().value())
                .collect(Collectors.toSet());
        Await.until(
                "the state topic to hold just the volumes that exist",
                kafka::state,
                state -> state.keySet().stream()
                        .filter(key -> key.startsWith("vol-"))
                        .collect(Collectors.toSet())
                        .equals(volumes));
    }
}
