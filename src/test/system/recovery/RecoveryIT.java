package system.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.agent.RecoveryProtocol.Ask;
import dev.holdfast.api.agent.RecoveryProtocol.Notes;
import dev.holdfast.api.client.AgentClient;
import dev.holdfast.api.client.BackupClient;
import dev.holdfast.api.http.BackupRequest;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.recovery.RecoveryAction;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeCondition;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeState;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.core.sync.RequestBody;
import system.backups.Backups;
import system.feed.Gauges;
import system.feed.Kcat;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.S3Server;
import system.harness.Server;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;
import system.schemas.PublishedSchemas;

/** The procedures of docs/guides/back-up-and-recover.md, with the bytes checked. The tests share a cluster, so each also recovers a recovered one. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class RecoveryIT {
    private static final Size SIZE = Size.mebibytes(2);

    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(3).withKafka());

    private final Cluster cluster = SHARED.get();
    private final Server server = cluster.server();
    private final Operator operator = new Operator(cluster);

    @Test
    void aTokenThatNoNodeKnowsToBeRevokedIsRefusedFromTheRestoredServersFirstRequest() {
        String token = createToken("hasty");
        Path dump = operator.dump();
        cluster.nodes().forEach(Node::kill);
        operator.run("token", "revoke", "hasty");

        operator.restore(dump, "--recover");

        assertThat(isValid(token)).isFalse();
        cluster.nodes().forEach(Node::start);
        operator.run("recover", "--confirm", operator.awaitPlan().id());
        assertThat(operator.run("events", "--type", "token.revoked")).contains("hasty");
    }

    @Test
    @LongRun
    void aServerWhoseLogGoesBackWhileItRunsDecidesNothingMoreAndStops() {
        Volume data = cluster.createVolume("data", SIZE, 2);
        Path dump = operator.dump();
        Ledger ledger = Ledger.filled(data.attach(cluster.node(1)), SIZE);
        data.detach();

        operator.restoreUnderTheServer(dump);
        server.startForRecovery();

        // The server's own look at the log races with the nodes' calls.
        assertThat(operator.awaitPlan().reason()).containsAnyOf("under a running server", "has acted on an event");
        operator.run("recover", "--confirm");
        data.await("to be detached", volume -> volume.state() == VolumeState.DETACHED);
        ledger.assertIntact(data.attach(cluster.node(2)));
    }

    @Test
    void aNodeGetsTheRosterWhenItStartsAndAfterEachChangeToItButNotWithEveryNote() {
        Node node = cluster.node(1);
        AgentClient agent = new AgentClient(server.url(), node.credential());
        cluster.set("rebuildsPerNode", 1);
        Notes first = notesAfter(agent, 0, 0);
        assertThat(first.roster().roster().members()).hasSize(3);

        cluster.createVolume("data", SIZE, 3);
        Notes created = notesAfter(agent, first.generation(), first.position());
        assertThat(created.volumes()).hasSize(1);
        assertThat(created.roster()).isNull();

        cluster.succeed(cluster.api().cluster().cordon(node.name(), true, Cluster.WAIT));
        Notes cordoned = notesAfter(agent, created.generation(), created.position());
        assertThat(cordoned.roster()
                        .roster()
                        .standingOf(cluster.info(node).id())
                        .cordoned())
                .isTrue();

        cluster.set("rebuildsPerNode", 2);
        assertThat(notesAfter(agent, cordoned.generation(), cordoned.position())
                        .roster()
                        .roster()
                        .settings()
                        .rebuildsPerNode())
                .isEqualTo(2);
        cluster.succeed(cluster.api().cluster().cordon(node.name(), false, Cluster.WAIT));
    }

    /** Notes may lag, so a read brings the views up to date first. */
    private Notes notesAfter(AgentClient agent, int generation, long position) {
        cluster.api().settings();
        return agent.notes(new Ask(null, generation, position));
    }

    /** It comes last, because the topic that it leaves lacks the beginning. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aBackupOlderThanTheDisksOverwritesNothingAndDeletesNothing() {
        cluster.set("rebuildsPerNode", 0);
        Volume data = cluster.createVolume("data", SIZE, 2);
        Node stale = data.holders().get(0);
        String uri = data.attach(data.bystander());
        Volume reused = cluster.createVolume("reused", SIZE, 1);
        cluster.createVolume("idle", SIZE, 1);
        cluster.succeed(cluster.api().cluster().cordon(stale.name(), true, Cluster.WAIT));
        Volume used = cluster.createVolume("used", SIZE, 1);
        cluster.succeed(cluster.api().cluster().cordon(stale.name(), false, Cluster.WAIT));
        String leaked = createToken("leaked");
        String kept = createToken("kept");
        String minted =
                server.http().as(leaked).send("POST", "/v1/join-tokens", "").at("/token");
        int generation = operator.plan().generation();
        cluster.set("rebuildsPerNode", 0);
        Path backup = operator.baseBackup();
        operator.run("token", "revoke", "leaked");

        Ledger ledger = Ledger.filled(uri, SIZE);
        try (VerifyingWriter writer = VerifyingWriter.start(uri, ledger)) {
            stale.replicaServer().kill();
            data.awaitDropped(stale);
            used.attach(used.holders().get(0));
            used.detach();
            reused.delete();
            VolumeId newer = cluster.createVolume("reused", SIZE, 2).info().id();
            Ledger newerLedger = Ledger.filled(reused.attach(cluster.node(1)), SIZE);
            reused.detach();

            Await.until(
                    "a node to know of the revocation",
                    () -> FileTree.text(stale.directory().resolve("roster.json"))
                            .contains("revokedTokens"));

            // The server's own files are no witness here, as if its whole directory had been put back.
            server.stop();
            operator.lose("postgres", "kafka", "last-event.json", "revoked-tokens");
            Unchecked.run(() -> Files.move(backup, server.directory().resolve("postgres")));
            server.startForRecovery();
            writer.awaitProgress();

            Await.until("the token to be revoked again, before any plan", () -> !isValid(leaked));
            assertThat(data.holders()).as("what the backup says").contains(stale);
            assertThat(Cluster.refusalOf(reused::beginDelete)).isEqualTo("recovery-pending");
            RecoveryPlan plan = operator.awaitPlan();
            assertThat(plan.volumes())
                    .extracting(volume -> volume.name().value(), RecoveryPlan.PlannedVolume::action)
                    .containsExactlyInAnyOrder(
                            tuple("data", RecoveryAction.ADOPT),
                            tuple("idle", RecoveryAction.KEEP),
                            tuple("used", RecoveryAction.ADOPT),
                            tuple("reused", RecoveryAction.DELETE),
                            tuple("reused", RecoveryAction.ADOPT));
            assertThat(operator.fail(4, "recover")).contains("--confirm " + plan.id(), "has acted on an event");
            assertThat(operator.fail(4, "recover", "--confirm", "plan-0")).contains("precondition-failed");
            operator.killServerWhileConfirming(plan);
            writer.awaitProgress();
            String again = operator.awaitPlan().id();
            assertThat(operator.run("recover", "--confirm", again))
                    .isEqualTo(operator.run("recover", "--confirm", again));

            assertThat(List.of(isValid(leaked), isValid(minted), isValid(kept))).containsExactly(false, false, true);
            assertThat(operator.run("events", "--type", "token.revoked")).contains("leaked");
            assertThat(data.replicaOn(stale).state()).isEqualTo(ReplicaState.FAILED);
            assertThat(reused.await("to be detached", volume -> volume.state() == VolumeState.DETACHED)
                            .id())
                    .isEqualTo(newer);
            assertThat(data.info().conditions())
                    .extracting(VolumeCondition::code)
                    .contains(VolumeCondition.Code.REPLICA_FAILED);
            Await.until(
                    "the recovery's work on it to end",
                    () -> cluster.api().operations(used.name()).stream()
                            .allMatch(operation -> operation.endedAt() != null));
            JsonNode why = server.http().get("/v1/audit/why/used").json();
            assertThat(why.at("/state/0").asText()).contains("has been healthy");
            assertThat(why.required("waiting")).isEmpty();
            newerLedger.assertIntact(reused.attach(cluster.node(2)));
            cluster.set("rebuildsPerNode", 5);
            data.removeReplica(data.replicaOn(stale).id());
            data.awaitHealthy();
            writer.awaitProgress();
        }
        ledger.assertIntact(data.uri());
        data.assertReplicasIdentical();
        assertPublishedIn(generation + 1);
    }

    @LongRun
    @ParameterizedTest
    @EnumSource(names = {"EXPORT", "TOPIC", "DISKS"})
    void aLostDatabaseIsRebuiltUnderTheSameClusterId(HistorySource source) throws IOException {
        Volume data = cluster.createVolume("data", SIZE, 2);
        cluster.succeed(cluster.api()
                .updateVolume(data.name(), new VolumeRequest(null, null, Map.of("owner", "größe")), Cluster.WAIT));
        data.limit(new Limits(100_000L, null));
        Path export = operator.export();
        List<EventInfo> exported = cluster.api().events(null);
        Ledger ledger = Ledger.filled(data.attach(cluster.node(1)), SIZE);
        Volume bare = cluster.createVolume("bare", SIZE, 1);
        Node holder = bare.holders().get(0);
        Ledger bareLedger = Ledger.filled(bare.attach(holder), SIZE);
        bare.detach();
        VolumeId bareId = bare.info().id();
        operator.run("schedule", "set", "yearly", "--selector", "owner", "--cron", "@yearly", "--keep", 1);
        data.await("to follow the schedule", volume -> !volume.schedules().isEmpty());
        cluster.set("minFreePercent", 1);
        Await.until(
                "a node to note the settings",
                () -> FileTree.text(cluster.node(1).directory().resolve("roster.json"))
                        .matches("(?s).*\"minFreePercent\":1\\b.*"));
        VolumeInfo before = data.info();
        RecoveryPlan first = operator.plan();
        server.awaitReady();
        Kcat.of(cluster).awaitAll(server);

        server.stop();
        if (source == HistorySource.DISKS) {
            FileTree.delete(holder.directory().resolve("notes/" + bareId + ".json"));
            operator.lose("postgres", "kafka", "last-event.json");
            server.startForRecovery("--recover");
        } else {
            operator.lose("postgres");
            server.startForRecovery();
        }
        cluster.node(3).kill();
        cluster.node(3).start();
        operator.renewJoinToken();
        assertThat(Cluster.refusalOf(data::beginDelete)).isEqualTo("recovery-pending");
        operator.awaitPlan();
        if (source == HistorySource.EXPORT) {
            List<String> lines = Files.readAllLines(export);
            Path cut = Files.write(export.resolveSibling("cut.jsonl"), lines.subList(0, 3));
            assertThat(operator.fail(2, "recover", "--from-export", cut, "--confirm"))
                    .contains("Line 4", "cut short");
            List<String> edited = new ArrayList<>(lines);
            int line = IntStream.range(0, lines.size())
                    .filter(index -> lines.get(index).contains("owner"))
                    .findFirst()
                    .orElseThrow();
            edited.set(line, lines.get(line).replace("owner", "other"));
            assertThat(operator.fail(2, "recover", "--from-export", Files.write(cut, edited), "--confirm"))
                    .contains("Line " + (line + 1) + ":");
            assertThat(server.database().eventCount()).isZero();
            operator.run(
                    "recover",
                    "--from-export",
                    Files.writeString(export, "\uFEFF" + String.join("\r\n", lines)),
                    "--confirm");
        } else {
            operator.run("recover", "--from-" + TypeNames.spell(source), "--confirm");
        }

        assertThat(operator.plan().clusterId()).isEqualTo(first.clusterId());
        assertThat(data.await(
                        "to be attached and follow the schedule",
                        volume -> volume.state() == VolumeState.ATTACHED
                                && !volume.schedules().isEmpty()))
                .usingRecursiveComparison()
                .ignoringFields("revision", "epoch", "usedBytes", "io")
                .isEqualTo(before);
        assertThat(cluster.api().settings().minFreePercent()).isOne();
        assertThat(cluster.api().schedules().list(null))
                .map(ScheduleInfo::schedule)
                .isEqualTo(before.schedules());
        operator.run("schedule", "delete", "yearly");
        if (source == HistorySource.DISKS) {
            bare = cluster.volume(bareId.value());
            assertThat(bare.info().health()).isEqualTo(Health.FAULTED);
            operator.run("volume", "salvage", bareId, holder, "--accept-loss");
        } else {
            assertThat(cluster.api().events(null))
                    .as("the history, with its hashes")
                    .startsWith(exported.toArray(EventInfo[]::new));
        }
        bare.await("to be detached", volume -> volume.state() == VolumeState.DETACHED);
        bareLedger.assertIntact(bare.attach(holder));
        ledger.assertIntact(data.uri());
        data.detach();
        ledger.assertIntact(data.attach(cluster.node(3)));
        assertThat(operator.run("why", "data")).contains("data (" + before.id() + ") is attached");
        assertPublishedIn(first.generation() + 1);
    }

    @Test
    void aTargetHoldsTheWholeLogAndSaysWhenItDoesNot() throws IOException {
        TargetRequest target = operator.addTarget("offsite");
        Path place = Path.of(URI.create(target.url().value()));
        Path unmounted = place.resolveSibling("unmounted");
        cluster.set("controlPlaneBackupSeconds", 1);
        operator.awaitLogIn("offsite");
        Files.move(place, unmounted);
        Await.until("the trouble to show", () -> operator.logIn("offsite").trouble() != null);
        assertThat(operator.run("backup-target", "get", "offsite")).containsPattern("Control plane.*ago.*missing");
        assertThat(server.http().get("/q/metrics").body())
                .contains("holdfast_control_plane_backup_age_seconds{target=\"offsite\"}");
        cluster.createVolume("data", SIZE, 1);
        Files.move(unmounted, place);
        operator.awaitLogIn("offsite");

        Path copy = place.resolveSibling("copy.jsonl");
        operator.fromTarget(0, target, "audit", "export", copy);

        assertThat(copy).hasSameBinaryContentAs(operator.export());
        operator.removeTarget("offsite");
    }

    @Test
    @LongRun
    void aLostDatabaseComesBackFromATargetAndBackupsGoOn() {
        try (S3Server s3 = new S3Server()) {
            loseTheDatabaseAndRecoverFrom(s3);
        }
    }

    private void loseTheDatabaseAndRecoverFrom(S3Server s3) {
        BackupClient backups = cluster.api().backups();
        TargetName offsite = new TargetName("offsite");
        TargetRequest place = Backups.in(s3, s3.endpoint());
        Backups.add(cluster, "offsite", place);
        operator.addTarget("second");
        Volume data = cluster.createVolume("data", SIZE, 2);
        Volume idle = cluster.createVolume("idle", SIZE, 2);
        Ledger first = Ledger.filled(data.attach(cluster.node(1)), SIZE);
        cluster.succeed(
                backups.take(data.name(), new BackupName("one"), new BackupRequest(offsite, null), Cluster.WAIT));
        cluster.succeed(
                backups.take(idle.name(), new BackupName("one"), new BackupRequest(offsite, null), Cluster.WAIT));
        operator.run(
                "schedule", "set", "often", "--volume", "idle", "--every", "5s", "--keep", "1", "--target", "offsite");
        cluster.set("controlPlaneBackupSeconds", 1);
        operator.awaitLogIn("offsite");
        List<EventInfo> copied = cluster.api().events(null);
        // The target's copy will lack all that follows, among it the backup that the volume now builds on.
        cluster.set("controlPlaneBackupSeconds", 3_600);
        Ledger.filled(data.uri(), SIZE);
        cluster.succeed(
                backups.take(data.name(), new BackupName("two"), new BackupRequest(offsite, null), Cluster.WAIT));
        Ledger last = Ledger.filled(data.uri(), Size.mebibytes(1));
        RecoveryPlan before = operator.plan();
        server.awaitReady();
        Kcat.of(cluster).awaitAll(server);

        server.stop();
        operator.lose("postgres");
        server.startForRecovery();
        operator.renewJoinToken();
        operator.awaitPlan();
        String bucket = URI.create(place.url().value()).getHost();
        String segment = s3.objects(bucket).keySet().stream()
                .filter(name -> name.contains("/segments/1-"))
                .findAny()
                .orElseThrow();
        byte[] aside = s3.client()
                .getObjectAsBytes(get -> get.bucket(bucket).key(segment))
                .asByteArray();
        s3.client().deleteObject(delete -> delete.bucket(bucket).key(segment));
        assertThat(operator.fromTarget(1, place, "recover", "--confirm"))
                .contains(segment.substring(segment.indexOf("control-plane/")), "is missing");
        s3.client().putObject(put -> put.bucket(bucket).key(segment), RequestBody.fromBytes(aside));
        assertThat(operator.fromTarget(2, place, "recover", "--cluster", "cl-" + "0".repeat(20)))
                .contains("--cluster: " + before.clusterId());
        assertThat(server.database().eventCount()).isZero();
        assertThat(operator.fromTarget(0, place, "recover", "--confirm"))
                .contains("Recovered", "second needs its secrets")
                .doesNotContain("offsite needs");

        backups = cluster.api().backups();
        assertThat(cluster.api().events(null)).startsWith(copied.toArray(EventInfo[]::new));
        Await.until(
                "the other target to ask for its secrets",
                () -> operator.logIn("second").trouble(),
                trouble -> trouble != null && trouble.contains("backup-target add second"));
        Instant recovered = Instant.now();
        Await.until(
                "the schedule to make a backup, and to delete its earlier ones",
                () -> cluster.api().backups().list(offsite, idle.name()).stream()
                        .filter(backup -> backup.schedule() != null)
                        .toList(),
                made -> made.size() == 1
                        && made.get(0).state() == BackupState.READY
                        && made.get(0).takenAt().isAfter(recovered));
        operator.run("schedule", "delete", "often", "--volume", "idle");
        data.await("to be attached", volume -> volume.state() == VolumeState.ATTACHED);
        last.assertIntact(data.uri());
        for (Volume volume : List.of(data, idle)) {
            cluster.succeed(backups.take(
                    volume.name(), new BackupName("three"), new BackupRequest(offsite, null), Cluster.WAIT));
        }
        operator.run("backup", "restore", "data@one", "first", "--target", "offsite");
        operator.run("backup", "restore", "data@three", "last", "--target", "offsite");
        first.assertIntact(cluster.volume("first").attach(cluster.node(2)));
        String restored = cluster.volume("last").attach(cluster.node(3));
        cluster.sandbox().run("qemu-img", "compare", "-f", "raw", "-F", "raw", data.uri(), restored);

        cluster.set("controlPlaneBackupSeconds", 1);
        operator.awaitLogIn("offsite");
        assertThat(operator.fromTarget(0, place, "audit", "export")).contains("cluster.recovered");
        assertPublishedIn(before.generation() + 1);
        operator.removeTarget("offsite");
        operator.removeTarget("second");
    }

    @Test
    @LongRun
    void aNodeThatMayHoldNewerDataIsLeftOutOnlyWithConsentAndLosesNothingOnItsReturn() {
        cluster.set("rebuildsPerNode", 0);
        Volume shared = cluster.createVolume("shared", SIZE, 2);
        Node away = shared.holders().get(0);
        Node behind = shared.holders().get(1);
        Ledger old = Ledger.filled(shared.attach(away), SIZE);
        Path dump = operator.dump();

        // Only the node that will be away learns of all that follows.
        behind.powerOff();
        shared.awaitDropped(behind);
        Ledger.filled(shared.uri(), SIZE);
        Path newest = shared.file(shared.replicaOn(away));
        shared.detach();
        Volume alone = operator.createOn(away, "alone", SIZE);
        Ledger onlyThere = Ledger.filled(alone.attach(away), SIZE);
        alone.detach();
        away.kill();
        byte[] bytes = Unchecked.get(() -> Files.readAllBytes(newest));
        operator.restore(dump);
        behind.start();

        assertThat(operator.fail(4, "recover", "--confirm")).contains(away + " has not reported");
        assertThat(operator.fail(4, "recover", "--without", away, "--confirm")).contains("loss-not-accepted", "shared");
        operator.run("recover", "--without", away, "--accept-loss", "--confirm");
        assertThat(shared.holders()).containsExactly(behind);
        assertThat(old.lostFlushedWrites(shared.attach(behind))).isEmpty();
        Ledger since = Ledger.filled(shared.uri(), SIZE);

        away.start();
        Await.until("the node to be noticed", () -> operator.plan().reason() != null);
        assertThat(cluster.server().http().get("/q/metrics").body())
                .containsPattern("(?m)^holdfast_recovery_pending 1");
        assertThat(cluster.server().http().get("/q/health/well").body()).contains("pending");
        cluster.set("minFreePercent", 1);
        operator.run("recover", "--confirm");
        alone.await("to be detached", volume -> volume.state() == VolumeState.DETACHED);
        onlyThere.assertIntact(alone.attach(away));
        since.assertIntact(shared.uri());
        assertThat(shared.holders()).containsExactly(behind);
        Await.until(
                "the left replica to be listed",
                () -> !cluster.info(away).differences().isEmpty());
        assertThat(cluster.info(away).differences())
                .singleElement()
                .satisfies(orphan -> assertThat(orphan.detail()).contains("so it is kept"));
        assertThat(newest).hasBinaryContent(bytes);
        operator.run("audit", "verify");
        FileTree.delete(newest.getParent());
        // The nodes' records lag by up to 2 s, so the recovery may have brought back the cordons that placed the
        // volume.
        cluster.nodes()
                .forEach(node -> cluster.succeed(cluster.api().cluster().cordon(node.name(), false, Cluster.WAIT)));
    }

    private void assertPublishedIn(int generation) {
        operator.run("audit", "verify");
        server.awaitReady();
        Kcat kcat = Kcat.of(cluster);
        assertThat(kcat.awaitAll(server))
                .allSatisfy(event -> assertThat(PublishedSchemas.faultsOf("events", event.value()))
                        .isEmpty())
                .filteredOn(event -> event.value().get("type").asText().contains("cluster.recovered"))
                .anySatisfy(event -> assertThat(List.of(
                                event.value().get("generation").asInt(),
                                event.value().at("/data/generation").asInt()))
                        .containsOnly(generation));
        new Gauges(server).awaitNoLag("kafka-state");
        assertThat(kcat.state())
                .hasSize(3 + cluster.api().volumes().size())
                .allSatisfy((id, state) ->
                        assertThat(state.get("generation").asInt()).isEqualTo(generation));
    }

    private String createToken(String name) {
        return server.http()
                .send("POST", "/v1/tokens", "{\"name\": \"" + name + "\", \"role\": \"admin\"}")
                .at("/token");
    }

    private boolean isValid(String token) {
        return server.http().as(token).get("/v1/whoami").status() != 401;
    }
}
