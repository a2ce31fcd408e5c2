package system.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import system.feed.Kcat;
import system.harness.Database;
import system.harness.FileTree;
import system.harness.LongRun;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Server;

/** A server on a PostgreSQL and a Kafka that are not its own. Another server lends its embedded ones. */
@LongRun
final class ExternalPartsIT {
    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void aServerKeepsItsEventsInTheExternalPartsAlone() throws SQLException {
        Server lender = new Server(sandbox, "lender", List.of(), Map.of());
        lender.start();
        lender.awaitReady();
        try (Connection connection = lender.database().connect();
                Statement statement = connection.createStatement()) {
            statement.execute("create database external");
        }
        Database database = new Database(
                lender.database().port(), "external", lender.database().password());
        Server server = new Server(
                sandbox,
                "server",
                List.of("--kafka-bootstrap", lender.kafkaAddress()),
                Map.of("HOLDFAST_DATABASE_URL", database.url(), "HOLDFAST_DATABASE_PASSWORD", database.password()));
        server.start();
        change(server, 1);
        new Kcat(sandbox, List.of("-b", lender.kafkaAddress())).awaitAll(server);
        assertThat(database.eventCount()).isEqualTo(server.api().events(null).size());
        assertThat(FileTree.children(server.directory())).noneMatch(Files::isDirectory);
    }

    @Test
    void aDatabaseThatCannotBeReachedIsOneLine() {
        Program server = sandbox.start(Sandbox.holdfast(
                "server",
                "--data-dir",
                "server",
                "--port",
                Ports.free(),
                "--kafka-bootstrap",
                Ports.LOOPBACK + ":" + Ports.free(),
                "--database-url",
                new Database(Ports.free(), "absent", "").url()));

        assertThat(server.awaitExit()).isEqualTo(2);
        assertThat(server.output().lines())
                .singleElement()
                .asString()
                .contains("Cannot connect to PostgreSQL", "--database-url");
    }

    private static void change(Server server, int rebuildsPerNode) {
        assertThat(server.http()
                        .send("PATCH", "/v1/settings?wait=1m", "{\"rebuildsPerNode\": " + rebuildsPerNode + "}")
                        .status())
                .isEqualTo(200);
    }
}
