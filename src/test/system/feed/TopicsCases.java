package system.feed;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.feed.RepublishRequest;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeCondition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.console.Browser;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Node;
import system.harness.PlainHttp;
import system.harness.Program;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.Volume;
import system.schemas.PublishedSchemas;

/** The state topic, republishing, the schemas and the example consumer, all read with {@code kcat}. */
public final class TopicsCases {
    private static final Size SIZE = Size.mebibytes(1);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.WITH_KAFKA;

    private final Cluster cluster = SHARED.get();
    private final Kcat kcat = Kcat.of(cluster);

    @BeforeEach
    void awaitTheBroker() {
        cluster.server().awaitReady();
    }

    @Test
    void theStateTopicSaysWhatTheApiSaysAndADeletedVolumeLeavesATombstone() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        volume.attach(cluster.node(1));
        String id = volume.info().id().value();

        new Gauges(cluster.server()).awaitNoLag("views", "kafka-state");
        Map<String, JsonNode> state = kcat.state();
        assertThat(state).hasSize(3).allSatisfy((key, record) -> {
            assertThat(PublishedSchemas.faultsOf("state", record)).isEmpty();
            JsonNode served = cluster.server()
                    .http()
                    .get("/v1/" + record.get("aggregatetype").asText() + "s/"
                            + record.get("subject").asText())
                    .json();

            assertThat(served.get("id").asText()).isEqualTo(key);
            assertThat((key.startsWith("vol-") ? Volume.withoutMeasurements(served) : served).properties())
                    .containsAll(record.get("data").properties());
        });
        assertThat(state.get(id).get("data"))
                .isEqualTo(Volume.withoutMeasurements(
                        cluster.server().http().get("/v1/volumes/data").json()))
                .isEqualTo(cluster.server()
                        .http()
                        .get("/v1/audit/state?volume=data")
                        .json()
                        .at("/volumes/0"));
        assertThat(state.get(id).at("/data/attachment/uri").asText()).isEqualTo(volume.uri());

        volume.detach();
        volume.delete();
        Await.until("the tombstone", kcat::state, now -> !now.containsKey(id) && now.size() == 2);
        assertThat(kcat.awaitAll(cluster.server()))
                .allSatisfy(event -> assertThat(PublishedSchemas.faultsOf("events", event.value()))
                        .isEmpty());
    }

    @Test
    void noAnswerCallsAVolumeHealthyWhileANodeThatItUsesIsSilent() {
        Volume remote = cluster.createVolume("remote", SIZE, 1);
        Node silent = remote.bystander();
        remote.attach(silent);
        Volume idle = cluster.createVolume("idle", SIZE, 2);
        cluster.succeed(cluster.api().cluster().cordon(silent.name(), true, Cluster.WAIT));
        Volume spared = cluster.createVolume("spared", SIZE, 1);
        cluster.succeed(cluster.api().cluster().cordon(silent.name(), false, Cluster.WAIT));
        PlainHttp http = cluster.server().http();
        new Gauges(cluster.server()).awaitNoLag("views", "kafka-state");
        int before = cluster.api().events(null).size();

        silent.agent().freeze();
        try (Browser browser = new Browser(cluster)) {
            browser.open(cluster.api().createConsoleLink().url());
            browser.see(".concerns li", "idle is degraded", "1 of 2", silent + ", which holds a replica");
            browser.go("volumes/remote");
            browser.see("main .card", "Why it is degraded", silent + ", where it is attached");
        }
        EventInfo gone = cluster.api().events(null).get(before);
        assertThat(gone.type()).contains("node.reachability-changed");
        assertThat(remote.info().conditions()).singleElement().satisfies(condition -> {
            assertThat(condition.code()).isEqualTo(VolumeCondition.Code.ATTACHED_NODE_UNREACHABLE);
            assertThat(condition.detail())
                    .contains("--replaces " + remote.info().attachment().id());
            assertThat(condition.since()).isEqualTo(gone.time());
        });
        assertThat(idle.info().conditions())
                .extracting(VolumeCondition::code)
                .containsExactly(VolumeCondition.Code.REPLICA_NODE_UNREACHABLE);
        assertThat(spared.info().conditions()).isEmpty();
        assertThat(http.get("/v1/volumes?health=degraded").json().findValuesAsText("name"))
                .containsExactly("idle", "remote");
        assertThat(http.get("/v1/volumes?health=healthy&state=detached&search=r")
                        .json()
                        .findValuesAsText("name"))
                .containsExactly("spared");
        assertThat(Stream.of("/byHealth/healthy", "/byHealth/degraded").map(http.get("/v1/summary")::at))
                .containsExactly("1", "2");
        assertThat(http.get("/q/metrics").body()).containsPattern("holdfast_volumes\\{health=\"degraded\"} 2\\b");
        assertThat(cluster.cli("volume", "list").succeed())
                .containsPattern("idle .* degraded +1/2")
                .containsPattern("spared .* healthy +1/1");
        assertThat(cluster.cli("why", "idle").succeed().replaceAll("\\s+", " "))
                .contains(
                        "has been degraded since " + TimeSpan.show(gone.time()),
                        "1 of 2 replicas",
                        "because " + silent + " has been unreachable",
                        "Start its agent");
        awaitHealthOnTopic(Map.of("idle", "degraded", "remote", "degraded", "spared", "healthy"));
        assertThat(cluster.api().events(null))
                .as("the log, in which no repair starts")
                .hasSize(before + 1);

        cluster.revive();
        assertThat(cluster.api().volumes())
                .allMatch(volume ->
                        volume.health() == Health.HEALTHY && volume.conditions().isEmpty());
        awaitHealthOnTopic(Map.of("idle", "healthy", "remote", "healthy", "spared", "healthy"));
        assertThat(http.get("/v1/audit/why/idle").at("/state/0"))
                .contains("has been healthy since "
                        + TimeSpan.show(
                                cluster.api().events(null).get(before + 1).time()));
        for (String subject : List.of("volume=idle&", "node=" + silent + "&", "")) {
            assertThat(Stream.of(gone.position() - 1, gone.position(), gone.position() + 1)
                            .map(at -> http.get("/v1/audit/state?" + subject + "at=" + at)
                                    .at("/volumes/0/health")))
                    .containsExactly("healthy", "degraded", "healthy");
        }
    }

    private void awaitHealthOnTopic(Map<String, String> expected) {
        Await.until(
                "the state topic to say " + expected,
                () -> kcat.state().values().stream()
                        .map(record -> record.get("data"))
                        .filter(data -> data.has("health"))
                        .collect(Collectors.toMap(
                                data -> data.get("name").asText(),
                                data -> data.get("health").asText())),
                expected::equals);
    }

    @Test
    void aRemovedNodeLeavesATombstone() {
        Node leaving = cluster.join();
        String id = cluster.info(leaving).id().value();
        PlainHttp http = cluster.server().http();
        http.send("POST", "/v1/nodes/" + leaving + "/cordon?wait=1m", "");
        Await.until(
                "the cordon",
                kcat::state,
                state -> state.containsKey(id)
                        && state.get(id).at("/data/cordoned").asBoolean());

        assertThat(http.send("DELETE", "/v1/nodes/" + leaving + "?wait=1m", "").status())
                .isEqualTo(200);
        cluster.forget(leaving);
        Await.until("the tombstone", kcat::state, state -> !state.containsKey(id) && state.size() == 2);
    }

    @Test
    void theTopicsHaveTheStatedPartitionsAndRetention() {
        assertThat(kcat.start("-L").succeed())
                .contains("topic \"holdfast.events\" with 3 partitions", "topic \"holdfast.state\" with 1 partitions");
        try (Admin admin =
                Admin.create(Map.of("bootstrap.servers", cluster.server().kafkaAddress()))) {
            assertThat(setting(admin, "holdfast.events", "retention.ms"))
                    .isEqualTo(Long.toString(Duration.ofDays(30).toMillis()));
            assertThat(setting(admin, "holdfast.state", "cleanup.policy")).isEqualTo("compact");
        }
    }

    @Test
    void topicsThatAreDeletedUnderAnIdleServerAreFilledAgainWithEachEventOnce() {
        cluster.createVolume("data", SIZE, 1);
        new Gauges(cluster.server()).awaitNoLag("views", "sagas", "kafka", "kafka-state");
        Set<String> keys = kcat.state().keySet();
        assertThat(keys).hasSize(3);
        try (Admin admin =
                Admin.create(Map.of("bootstrap.servers", cluster.server().kafkaAddress()))) {
            Unchecked.run(() -> admin.deleteTopics(List.of("holdfast.events", "holdfast.state"))
                    .all()
                    .get());
            Await.until(
                    "the topics to be made again",
                    () -> Unchecked.get(() -> admin.listTopics().names().get())
                            .containsAll(List.of("holdfast.events", "holdfast.state")));
        }

        assertThat(kcat.awaitAll(cluster.server())).doesNotHaveDuplicates();
        Await.until("the states", kcat::state, state -> state.keySet().equals(keys));
    }

    @Test
    void republishingCopiesEveryRecordOnceAndARepeatAddsOnlyWhatIsNew() {
        cluster.createVolume("early", SIZE, 1);
        assertThat(republish("history"))
                .contains("Sent " + cluster.api().events(null).size() + " events.");
        assertThat(republish("history")).contains("Sent 0 events.");
        cluster.createVolume("late", SIZE, 1);
        republish("history");

        assertThat(byPartition(kcat.read("history"))).isEqualTo(byPartition(kcat.awaitAll(cluster.server())));
    }

    @Test
    void republishingRefusesALiveTopicOneWithOtherRecordsAndABadName() throws IOException {
        cluster.api().republish(new RepublishRequest("theirs", 1, null));
        kcat.start(
                        "-P",
                        "-t",
                        "theirs",
                        Files.writeString(cluster.sandbox().root().resolve("record"), "not ours")
                                .toString())
                .succeed();

        assertThat(Stream.of("holdfast.events", "holdfast.state", "theirs", "a b", "", "__consumer_offsets")
                        .map(topic -> Cluster.refusalOf(
                                () -> cluster.api().republish(new RepublishRequest(topic, null, null)))))
                .containsExactly(
                        "topic-in-use",
                        "topic-in-use",
                        "topic-in-use",
                        "invalid-value",
                        "invalid-value",
                        "invalid-value");
    }

    @Test
    void theExampleAlertsOnWhatIsDegradedAndSaysWhenThatIsOver() {
        Volume past = degraded("past");
        past.setReplicaCount(2);
        Volume healed = degraded("healed");
        Program example = cluster.sandbox()
                .start(List.of(
                        Path.of(System.getProperty("holdfast.root"), "docs/examples/alert-on-degraded")
                                .toString(),
                        cluster.server().kafkaAddress()));
        awaitLines(example, 1);
        healed.setReplicaCount(2);
        awaitLines(example, 2);
        degraded("doomed").delete();

        assertThat(awaitLines(example, 4))
                .containsExactly(
                        "ALERT healed is degraded: 2 of 3 replicas in sync", "OK healed is healthy",
                        "ALERT doomed is degraded: 2 of 3 replicas in sync", "OK doomed is deleted");
        example.process().descendants().forEach(ProcessHandle::destroy);
        example.awaitExit();
    }

    /** There is no third node for the third replica. */
    private Volume degraded(String name) {
        Volume volume = cluster.createVolume(name, SIZE, 2);
        volume.setReplicaCount(3);
        new Gauges(cluster.server()).awaitNoLag("kafka-state");
        return volume;
    }

    private static List<String> awaitLines(Program program, int count) {
        return Await.until(
                count + " lines",
                () -> {
                    program.requireAlive();
                    return program.printed().lines().toList();
                },
                lines -> lines.size() >= count);
    }

    private String republish(String topic) {
        return cluster.cli("kafka", "republish", topic).succeed();
    }

    private static Map<Integer, List<Kcat.Message>> byPartition(List<Kcat.Message> messages) {
        return messages.stream().collect(Collectors.groupingBy(Kcat.Message::partition));
    }

    private static String setting(Admin admin, String topic, String name) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return Unchecked.get(() -> admin.describeConfigs(List.of(resource))
                .all()
                .get()
                .get(resource)
                .get(name)
                .value());
    }
}
