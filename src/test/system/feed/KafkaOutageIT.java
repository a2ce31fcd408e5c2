package system.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.feed.RepublishRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.PlainHttp;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Server;
import system.harness.Unchecked;

/** A server on an external Kafka that demands TLS and SASL, that makes topics for any consumer, and that goes away. */
final class KafkaOutageIT {
    private static final String EVENTS = "holdfast.events";
    private static final String STATE = "holdfast.state";

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void extensionKafka454CommandsWorkWhileKafkaIsDownAndAfterwardsEveryEventIsOnTheTopic() throws IOException {
        SecureBroker broker = new SecureBroker(sandbox);
        broker.start();
        Kcat kcat = broker.kcat(SecureBroker.PASSWORD);
        for (String topic : List.of(EVENTS, STATE, "history")) {
            Await.until("a consumer to make " + topic, () -> {
                Program consumer = kcat.start("-L", "-X", "allow.auto.create.topics=true", "-t", topic);
                return consumer.awaitExit() == 0 && consumer.printed().contains("with 2 partitions");
            });
        }
        Server server = new Server(
                sandbox, "server", List.of("--kafka-config", broker.clientFile().toString()), Map.of());
        server.start();
        Gauges gauges = new Gauges(server);
        gauges.awaitNoLag("kafka", "kafka-state");
        assertThat(kcat.awaitAll(server)).hasSize(1);
        Program stranger = broker.kcat("guess").start("-L", "-m", "1");
        assertThat(stranger.awaitExit()).isNotZero();

        broker.kill();
        change(server, 2);
        change(server, 3);
        // By then a send has timed out, so the position was not just slow to advance.
        Await.until("the lag to age", () -> gauges.of("lag_seconds", "kafka") > 9);
        assertThat(gauges.of("lag_events", "kafka"))
                .isEqualTo(server.api().events(null).size() - 1);
        assertThat(server.http().get("/q/health/ready").status()).isEqualTo(200);

        broker.start();
        gauges.awaitNoLag("kafka");
        assertThat(kcat.read("holdfast.events").stream()
                        .map(message -> message.value().get("id").asText())
                        .distinct())
                .containsExactlyElementsOf(server.api().events(null).stream()
                        .map(event -> event.id().value())
                        .toList());
        assertThat(FileTree.text(Path.of("/proc/" + server.process().value() + "/cmdline"))
                        + FileTree.text(sandbox.root().resolve("server.log")))
                .contains("--kafka-config")
                .doesNotContain(SecureBroker.PASSWORD);

        try (Admin admin = broker.admin()) {
            wrongSettingsAreMendedOrNamed(server, admin);

            Unchecked.run(() -> admin.deleteTopics(List.of(EVENTS, STATE)).all().get());
            change(server, 4);
            kcat.awaitAll(server);
        }
    }

    private static void wrongSettingsAreMendedOrNamed(Server server, Admin admin) {
        server.api().republish(new RepublishRequest("history", null, null));
        assertThat(List.of(
                        setting(admin, EVENTS, "retention.ms"),
                        setting(admin, STATE, "cleanup.policy"),
                        setting(admin, STATE, "delete.retention.ms"),
                        setting(admin, "history", "retention.ms")))
                .containsExactly("-1", "compact", "604800000", "-1");

        AlterConfigOp anHour = new AlterConfigOp(new ConfigEntry("retention.ms", "3600000"), AlterConfigOp.OpType.SET);
        Unchecked.run(() -> admin.incrementalAlterConfigs(
                        Map.of(topic(EVENTS), List.of(anHour), topic("history"), List.of(anHour)))
                .all()
                .get());
        PlainHttp.Answer health = Await.until(
                "the health check to name the retention",
                () -> server.http().get("/q/health/well"),
                answer -> answer.body().contains("retention.ms"));
        assertThat(health.status()).isEqualTo(503);
        assertThat(health.at("/checks/0/data/kafka-topics"))
                .contains(EVENTS + " has retention.ms=3600000 instead of -1", STATE + " has 2 partitions instead of 1");
        assertThat(Cluster.refusalOf(() -> server.api().republish(new RepublishRequest("history", null, null))))
                .isEqualTo("topic-in-use");
    }

    private static String setting(Admin admin, String topic, String name) {
        return Unchecked.get(
                        () -> admin.describeConfigs(List.of(topic(topic))).all().get())
                .get(topic(topic))
                .get(name)
                .value();
    }

    private static ConfigResource topic(String name) {
        return new ConfigResource(ConfigResource.Type.TOPIC, name);
    }

    private static void change(Server server, int rebuildsPerNode) {
        assertThat(server.http()
                        .send("PATCH", "/v1/settings?wait=1m", "{\"rebuildsPerNode\": " + rebuildsPerNode + "}")
                        .status())
                .isEqualTo(200);
    }
}
