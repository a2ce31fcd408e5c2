package system.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.FileTree;
import system.harness.Pid;
import system.harness.PlainHttp;
import system.harness.Ports;
import system.harness.Sandbox;
import system.harness.Server;
import system.harness.SmallDisk;

/** One server lives through each trouble of its own Kafka, and the topic ends up with every event. */
final class EmbeddedKafkaIT {
    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Server server = new Server(sandbox, "server", List.of("--tls-port", "" + Ports.free()), Map.of());
    private final Path kafka = server.directory().resolve("kafka");
    private final Kcat kcat = new Kcat(sandbox, List.of("-b", server.kafkaAddress()));
    private int changes;

    @Test
    void aPowerCutATakenPortAFullDiskAndDamagedFilesStopNeitherTheServerNorTheFeed() throws IOException {
        assumeTrue(SmallDisk.isPossible(), "Mounting needs root.");
        try (SmallDisk disk = SmallDisk.ext4(sandbox, server.directory())) {
            server.start();
            change();
            assertWhole();
            List<String> secrets = secrets();

            Pid broker = broker();
            Pid postgres = server.postgres().orElseThrow();
            disk.cutPower();
            server.kill();
            postgres.quit();
            List.of(broker, postgres).forEach(Pid::awaitEnd);
            disk.mountAgain();

            // The broker gets a disk of its own, so that filling it leaves PostgreSQL's alone.
            Path survived = Files.move(kafka, kafka.resolveSibling("survived"));
            try (SmallDisk own = SmallDisk.inMemory(sandbox, kafka)) {
                sandbox.run("cp", "-a", "--sparse=always", survived + "/.", kafka);
                startOnATakenPort();
                assertThat(secrets()).isEqualTo(secrets);
                assertWhole();

                fillAndLoseRecords(own);
                assertWhole();
                assertThat(kafka.resolve("1")).as("files given up as damaged").doesNotExist();

                Files.write(kafka.resolve("meta.properties"), new byte[0]);
                broker().kill();
                change();
                assertWhole();
                assertThat(kafka.resolve("1/meta.properties")).isNotEmptyFile();
                assertThat(kafka.resolve("holdfast.events-0"))
                        .as("the old files")
                        .isDirectory();
            }
        }
    }

    private void startOnATakenPort() throws IOException {
        int port = Integer.parseInt(server.kafkaAddress().replaceFirst(".*:", ""));
        try (ServerSocket unused = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            server.start();
            assertServesWhileTheBrokerIs("--kafka-port");
        }
    }

    private void fillAndLoseRecords(SmallDisk disk) throws IOException {
        Pid broker = broker();
        disk.fill();
        Await.until("the broker to meet the full disk", () -> {
            change();
            return !broker.isAlive();
        });
        assertServesWhileTheBrokerIs("MiB free");
        for (Path partition : FileTree.children(kafka)) {
            if (partition.getFileName().toString().startsWith("holdfast.events-")) {
                try (FileChannel log =
                        FileChannel.open(partition.resolve("0".repeat(20) + ".log"), StandardOpenOption.WRITE)) {
                    log.truncate(log.size() / 2);
                }
            }
        }
        disk.makeRoom();
    }

    private void assertServesWhileTheBrokerIs(String cause) {
        PlainHttp.Answer health = Await.until(
                "the health check to name " + cause,
                () -> server.http().get("/q/health/well"),
                answer ->
                        answer.json().at("/checks/0/data/kafka-broker").asText().contains(cause));
        assertThat(health.status()).isEqualTo(503);
        assertThat(server.http().get("/q/health/ready").status()).isEqualTo(200);
        change();
    }

    private void assertWhole() {
        Await.until("all to be well", () -> server.http().get("/q/health/well").status() == 200);
        Map<Integer, Long> reached = new HashMap<>();
        Set<Long> seen = new HashSet<>();
        for (Kcat.Message message : kcat.awaitAll(server)) {
            long position = message.value().get("position").asLong();
            if (seen.add(position)) {
                assertThat(position).as("in order").isGreaterThan(reached.getOrDefault(message.partition(), 0L));
                reached.put(message.partition(), position);
            }
        }
        new Gauges(server).awaitNoLag("kafka", "kafka-state");
    }

    /** A token's event is an aggregate of its own, so they spread over the partitions. */
    private void change() {
        for (int i = 0; i < 4; i++) {
            String body = "{\"name\": \"t" + changes++ + "\", \"role\": \"viewer\"}";
            assertThat(server.http().send("POST", "/v1/tokens", body).status()).isBetween(200, 201);
        }
    }

    private Pid broker() {
        return server.broker().orElseThrow();
    }

    private List<String> secrets() {
        List<String> texts = Stream.of("admin.token", "server.id", "postgres.password", "ca.pem", "ca.key")
                .map(name -> FileTree.text(server.directory().resolve(name)))
                .toList();
        assertThat(texts).doesNotContain("");
        return texts;
    }
}
