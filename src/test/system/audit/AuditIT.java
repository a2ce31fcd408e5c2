package system.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.FileTree;
import system.harness.Node;
import system.harness.PlainHttp;
import system.harness.Sandbox;
import system.harness.Volume;

/** One real history, with a compensated rebuild, a refused delete and a reused name, as docs/guides/audit.md lets a user question it. */
final class AuditIT {
    private static final String TIME = "\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d UTC";

    private static Cluster cluster;
    private static Console console;
    private static Database database;
    private static OperationId rebuild;
    private static JsonNode attached;
    private static EventInfo lastWhileAttached;
    private static String etagBeforeRefusals;
    private static String etagAfterRefusals;
    private static long midCopy;
    private static Path export;

    @BeforeAll
    static void liveThroughAHistory() {
        cluster = Cluster.ofNodes(3).withKafka().start();
        console = Console.of(cluster);
        database = cluster.server().database();
        PlainHttp http = cluster.server().http();
        Volume db = cluster.createVolume("db", Size.mebibytes(64), 2);
        cluster.sandbox()
                .run(
                        "qemu-io",
                        "-f",
                        "raw",
                        "-c",
                        "write -P 7 0 64M",
                        db.attach(db.holders().get(0)));
        attached = console.json("volume", "get", "db");
        lastWhileAttached = last(console.events());

        etagBeforeRefusals = http.get("/v1/volumes/db").header("ETag");
        for (int retry = 0; retry < 5; retry++) {
            http.with("Holdfast-Reason", "tidying up").send("DELETE", "/v1/volumes/DB", "");
        }
        http.as("guessed").with("Holdfast-Reason", "not to be kept").send("DELETE", "/v1/volumes/db", "");
        etagAfterRefusals = http.get("/v1/volumes/db").header("ETag");

        cluster.set("rebuildMiBPerSecond", 1);
        console.succeed("volume", "remove-replica", "db", db.holders().get(1).name(), "--reason", "noisy disk");
        rebuild = db.awaitMidCopy().id();
        midCopy = last(console.events()).position();
        cluster.set("rebuildsPerNode", 0);
        console.succeed("volume", "detach", "db", "--reason", "maintenance");
        cluster.awaitEnd(cluster.api().operation(rebuild, Duration.ZERO));
        console.succeed("volume", "delete", "db", "--reason", "größe \"wrong\"");
        cluster.createVolume("db", Size.mebibytes(1), 1);
        cluster.awaitNoLeaks();
        export = cluster.sandbox().root().resolve("history.jsonl");
        console.succeed("audit", "export", export);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void whyNamesTheDetachThatOvertookARebuildAndWhoAskedForIt() {
        String told = console.succeed("why", rebuild);

        assertThat(told)
                .containsPattern("because admin asked at " + TIME
                        + " to remove the replica of db on node-\\d with the reason \"noisy disk\"")
                .containsPattern("The rebuild was compensated because a detach, asked for by admin at " + TIME
                        + " with the reason \"maintenance\", overtook it\\.");
    }

    @Test
    void oneCommandSaysWhoDeletedAVolumeInSomeMonthAndWhy() {
        String month = java.time.LocalDate.ofInstant(
                        last(console.events("--type", "volume.deleted", "--volume", "db"))
                                .time(),
                        java.time.ZoneId.systemDefault())
                .getMonth()
                .name();

        assertThat(console.succeed("why", "DB", "--during", month, "--limit", 1))
                .containsPattern("At " + TIME
                        + ", admin asked to delete db with the reason \"größe \"wrong\"\"\\. The delete succeeded\\.")
                .doesNotContain("noisy disk");
    }

    @Test
    void whatWaitsSaysOnWhatAndWhatWouldFreeIt() {
        assertThat(console.succeed("why", "db", "--at", midCopy))
                .contains(
                        "waits on copy-replica on node-", "limited to 1 MiB/s", "holdfast operation cancel " + rebuild);

        Volume waiting = cluster.createVolume("waiting", Size.mebibytes(1), 1);
        waiting.setReplicaCount(2);
        waiting.awaitWaitingOn("paused");
        assertThat(console.succeed("why", "waiting"))
                .contains(
                        "It is degraded because admin asked at",
                        "to update waiting (2 replicas)",
                        "holdfast settings set rebuildsPerNode=");
        waiting.delete();
    }

    @Test
    void aDrainIsExplainedAndTheClusterIsShownAsItStoodMeanwhile() {
        Node holder = cluster.volume("db").holders().get(0);
        String drain = console.json("node", "drain", holder.name(), "--no-wait", "--reason", "new rack")
                .at("/operation/id")
                .asText();
        long position = last(console.events()).position();
        String told = console.succeed("why", holder.name());

        console.succeed("node", "uncordon", holder.name());

        assertThat(told)
                .contains(
                        "admin asked to drain " + holder.name() + " with the reason \"new rack\"",
                        "The drain (" + drain + ") waits on");
        assertThat(console.succeed("why", drain))
                .contains("The drain was compensated because an uncordon, asked for by admin");
        JsonNode then = console.json("audit", "show", "node", holder.name(), "--at", position);
        assertThat(then.at("/nodes/0/state").asText()).isEqualTo("draining");
        assertThat(then.at("/operations/0/id").asText()).isEqualTo(drain);
    }

    @Test
    void aVolumeAsOfAPositionOrATimeIsWhatTheApiSaidThen() {
        for (Object at : List.of(lastWhileAttached.position(), lastWhileAttached.time())) {
            JsonNode then =
                    console.json("audit", "show", "volume", "db", "--at", at).at("/volumes/0");
            assertThat(List.of(
                            "/id",
                            "/revision",
                            "/state",
                            "/health",
                            "/epoch",
                            "/attachment",
                            "/sizeBytes",
                            "/replicas/0/id",
                            "/replicas/1/state"))
                    .allSatisfy(field -> assertThat(then.requiredAt(field)).isEqualTo(attached.requiredAt(field)));
            assertThat(console.json("audit", "show", "--at", at).get("volumes")).containsExactly(then);
        }
        assertThat(console.fail(3, "audit", "show", "volume", "db", "--at", 1)).contains("no volume db at position 1");
        assertThat(console.fail(2, "audit", "show", "--at", "2026-02-30"))
                .contains("'2026-02-30' is an impossible time");
        assertThat(console.fail(2, "why", "db", "--at", "2001-01-01T00:00Z"))
                .contains("2001-01-01", "The history begins");
        assertThat(console.fail(2, "why", "db", "--at", 99_999_999)).contains("no position 99999999");
    }

    @Test
    void aRefusedDeleteIsOnRecordOnceAndRaisesNoRevision() {
        assertThat(console.events("--volume", "db", "--type", "request.refused"))
                .extracting(
                        event -> event.actor() + " " + event.data().get("code").asText() + " "
                                + event.data().get("note").asText())
                .containsExactly("admin volume-attached tidying up", "anonymous unauthenticated null");
        assertThat(etagAfterRefusals).isEqualTo(etagBeforeRefusals);
    }

    @Test
    void eachFilterGivesExactlyItsEventsFromTheServerAndFromAnExport() {
        List<EventInfo> all = console.offline().events("--file", export);
        Instant middle = lastWhileAttached.time();
        Map<List<Object>, Predicate<EventInfo>> filters = Map.of(
                List.of("--volume", "db"), event -> "db".equals(event.subject()),
                List.of("--node", "Node-2"),
                        event -> (event.subject() + event.actor() + event.data())
                                .matches("(node-2|.*node:node-2|.*\"node-2\").*"),
                List.of("--operation", rebuild), event -> rebuild.equals(event.operationId()),
                List.of("--actor", "ADMIN"), event -> event.actor().value().equals("admin"),
                List.of("--initiated-by", "admin", "--type", "replica"),
                        event -> event.initiatedBy().value().equals("admin")
                                && event.type().startsWith("dev.holdfast.replica."),
                List.of("--type", "dev.holdfast.volume.deleted.v1,rebuild.*"),
                        event -> event.type().matches("dev.holdfast.(volume.deleted|rebuild.*).v1"),
                List.of("--since", middle), event -> !event.time().isBefore(middle),
                List.of("--since", "2h ago", "--until", middle),
                        event -> !event.time().isAfter(middle));

        filters.forEach((flags, matches) -> {
            List<EventInfo> expected = all.stream().filter(matches).toList();
            assertThat(expected).as("%s", flags).isNotEmpty().hasSizeLessThan(all.size());
            assertThat(console.events(flags.toArray()))
                    .filteredOn(event -> event.position() <= all.size())
                    .as("%s", flags)
                    .isEqualTo(expected);
            assertThat(console.offline()
                            .events(Stream.concat(flags.stream(), Stream.of("--file", export))
                                    .toArray()))
                    .as("%s", flags)
                    .isEqualTo(expected);
        });
    }

    @Test
    void aStreamThatIsResumedAgainAndAgainAmongWritersMissesAndRepeatsNothing() throws IOException {
        long before = last(console.events()).position();
        List<CompletableFuture<Void>> writers = IntStream.range(0, 3)
                .mapToObj(number -> CompletableFuture.runAsync(
                        () -> cluster.createVolume("followed-" + number, Size.mebibytes(1), 1)
                                .delete(),
                        task -> new Thread(task).start()))
                .toList();
        List<EventInfo> followed = new ArrayList<>();
        String lastId = "";
        while (followed.stream()
                        .filter(event -> event.type().contains("name.released"))
                        .count()
                < writers.size()) {
            try (Follower follower = new Follower(cluster.server(), "?after=" + before, lastId)) {
                do {
                    followed.add(follower.next());
                } while (followed.size() % 10 != 0 && !last(followed).type().contains("name.released"));
                lastId = follower.lastId();
            }
        }
        writers.forEach(CompletableFuture::join);

        assertThat(console.events("--after", before)).startsWith(followed.toArray(EventInfo[]::new));
        try (Follower follower = new Follower(cluster.server(), "?after=now&type=cluster.settings-changed", "")) {
            cluster.set("minFreePercent", 4);
            assertThat(follower.next().data().at("/settings/minFreePercent").asInt())
                    .isEqualTo(4);
        }
        assertThat(cluster.server()
                        .http()
                        .get("/v1/events/stream?after=99999999")
                        .at("/code"))
                .isEqualTo("log-behind");
    }

    @Test
    void anExportAnswersAsTheServerDoesAndHoldsNoSecret() throws IOException {
        long end = Files.readAllLines(export).size();
        for (List<Object> question : List.<List<Object>>of(
                List.of("why", "db"),
                List.of("why", rebuild),
                List.of("why", "node", "node-1"),
                List.of("audit", "show"))) {
            for (long at : List.of(midCopy, end)) {
                List<Object> asked =
                        Stream.concat(question.stream(), Stream.of("--at", at)).toList();
                assertThat(console.offline()
                                .json(Stream.concat(asked.stream(), Stream.of("--file", export))
                                        .toArray()))
                        .isEqualTo(console.json(asked.toArray()));
            }
        }
        assertThat(console.succeed("audit", "export")
                        .lines()
                        .limit(end)
                        .map(line -> line.replaceFirst("\\d+}$", end + "}")))
                .isEqualTo(Files.readAllLines(export));
        assertThat(console.fail(2, "audit", "export", export)).contains("--force");
        assertThat(Files.readString(export))
                .doesNotContain(
                        cluster.server().token(),
                        database.password(),
                        FileTree.text(cluster.sandbox().root().resolve("join.token")))
                .doesNotContain(database.column("select hash from credentials").toArray(String[]::new))
                .doesNotContain(Json.MAPPER
                        .readTree(
                                cluster.node(1).directory().resolve("node.json").toFile())
                        .get("credential")
                        .asText());
    }

    @Test
    void anEditedOrShortenedExportIsRefusedAtItsLineByThePackagedProgram() throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(export));
        Path copy = cluster.sandbox().root().resolve("copy.jsonl");
        Files.writeString(copy, Character.toString(0xfeff) + String.join("\r\n", lines));
        assertThat(cluster.sandbox()
                        .start(Sandbox.holdfast("audit", "verify", "--file", copy))
                        .succeed())
                .contains("Verified " + lines.size() + " events");

        Files.write(copy, lines.subList(0, 20));
        assertThat(console.offline().fail(1, "audit", "verify", copy)).contains("Line 21: The export is cut short");
        int line = IntStream.range(0, lines.size())
                .filter(index -> lines.get(index).contains("maintenance"))
                .findFirst()
                .orElseThrow();
        lines.set(line, lines.get(line).replace("maintenance", "routine"));
        Files.write(copy, lines);
        assertThat(console.offline().fail(2, "why", "db", "--file", copy))
                .contains("Line " + (line + 1) + ":", "was altered");
    }

    @Test
    void verifyNamesTheFirstEventThatWasAlteredRemovedOrReorderedInTheDatabase() throws Exception {
        String digest = console.succeed("audit", "digest").strip();
        assertThat(console.succeed("audit", "verify", "--digest", digest)).contains("the views equal a fresh replay");
        Map<String, String> damages = Map.of(
                "update events set metadata = convert_to(replace(convert_from(metadata, 'UTF8'), 'evt-', 'evt+'), 'UTF8') where position in (20, 25)",
                        "altered",
                "delete from events where position = 20", "removed",
                "update events set position = -position where position in (20, 25); update events set position = 45 + position where position < 0",
                        "reordered");
        execute("create table kept as select * from events where position in (20, 25)");

        for (Map.Entry<String, String> damage : damages.entrySet()) {
            execute(damage.getKey());
            try {
                assertThat(console.fail(1, "audit", "verify"))
                        .containsPattern("chain: The event at position 20 .*was " + damage.getValue());
            } finally {
                execute(
                        "delete from events where position in (20, 25); insert into events overriding system value select * from kept");
            }
        }
        assertThat(console.fail(
                        1,
                        "audit",
                        "verify",
                        "--digest",
                        "30:" + "0".repeat(64),
                        "--digest",
                        "10:" + console.events().get(9).hash()))
                .contains("positions 11 to 30");
        assertThat(console.fail(1, "audit", "verify", "--digest", "99999999:" + "0".repeat(64)))
                .contains("were removed");
    }

    @Test
    void verifyFindsDamagedViewsAndAReplayMendsThemWithoutAnEventAnOrderOrARecord() throws Exception {
        cluster.server().awaitReady();
        cluster.awaitNoLeaks();
        String schema = "select indexdef from pg_indexes where tablename like '%view%' order by 1";
        List<String> indexes = database.column(schema);
        long events = database.eventCount();
        Await.until("Kafka to catch up", () -> published().stream().distinct().count() == events);
        List<String> published = published();
        execute("update view_volumes set document = replace(document, '\"healthy\"', '\"faulted\"') where live;"
                + "delete from view_operations where id = '" + rebuild
                + "'; update view_audit set actor = 'nobody' where position = 3");

        assertThat(console.fail(1, "audit", "verify"))
                .contains("'volumes'", "'" + rebuild + "' is missing", "'3' differs");
        console.succeed("audit", "replay", "Volumes");
        assertThat(console.fail(1, "audit", "verify"))
                .doesNotContain("'volumes'")
                .contains("'operations'");
        assertThat(console.run("audit", "replay").err()).contains("replaying: 0 of " + events + " events");
        console.succeed("audit", "verify");

        assertThat(database.column(schema)).isEqualTo(indexes);
        assertThat(database.column("select id from view_orders")).isEmpty();
        assertThat(database.eventCount()).isEqualTo(events);
        assertThat(published()).hasSameSizeAs(published);
        assertThat(console.fail(2, "audit", "replay", "sagas")).contains("'sagas' is not a view", "volumes");
    }

    @Test
    void changesAndReadsGoOnThroughReplaysAndTheViewsStayRight() {
        CompletableFuture<Void> changes = CompletableFuture.runAsync(() -> {
            for (int round = 0; round < 8; round++) {
                Volume volume = cluster.createVolume("meanwhile", Size.mebibytes(1), 2);
                assertThat(volume.info().state()).isEqualTo(VolumeState.DETACHED);
                volume.delete();
            }
        });
        do {
            console.succeed("audit", "replay");
            console.succeed("audit", "verify");
        } while (!changes.isDone());
        changes.join();

        console.succeed("audit", "verify");
    }

    private static List<String> published() {
        return cluster.sandbox()
                .run("kcat", "-C", "-b", cluster.server().kafkaAddress(), "-t", "holdfast.events", "-e", "-q")
                .lines()
                .toList();
    }

    private static void execute(String sql) throws Exception {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static EventInfo last(List<EventInfo> events) {
        return events.get(events.size() - 1);
    }
}
