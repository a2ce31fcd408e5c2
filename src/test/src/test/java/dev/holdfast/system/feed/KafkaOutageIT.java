package dev.holdfast.system.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.system.harness.Await;
import dev.holdfast.system.harness.FileTree;
import dev.holdfast.system.harness.Program;
import dev.holdfast.system.harness.Sandbox;
import dev.holdfast.system.harness.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A server on an external Kafka that demands TLS and SASL, and that goes away. */
final class KafkaOutageIT {
    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void extensionKafka454CommandsWorkWhileKafkaIsDownAndAfterwardsEveryEventIsOnTheTopic() throws IOException {
        SecureBroker broker = new SecureBroker(sandbox);
        broker.start();
        Server server = new Server(
                sandbox, "server", List.of("--kafka-config", broker.clientFile().toString()), Map.of());
        server.start();
        Kcat kcat = broker.kcat(SecureBroker.PASSWORD);
        Gauges gauges = new Gauges(server);
        gauges.awaitNoLag("kafka", "kafka-state");
        assertThat(kcat.awaitAll(server)).hasSize(1);
        Program stranger = broker.kcat("guess").start("-L", "-m", "1");
        assertThat(stranger.awaitExit()).isNotZero();

        broker.kill();
        for (int rebuildsPerNode : List.of(2, 3)) {
            assertThat(server.http()
                            .send("PATCH", "/v1/settings?wait=1m", "{\"rebuildsPerNode\": " + rebuildsPerNode + "}")
                            .status())
                    .isEqualTo(200);
        }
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
    }
}
