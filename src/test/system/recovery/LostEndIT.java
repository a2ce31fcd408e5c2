package system.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.Size;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.FileTree;
import system.harness.LongRun;
import system.harness.Pid;
import system.harness.Server;
import system.harness.Volume;

/** The log after a failover to a standby that was behind, once another server has appended as much as was lost. */
final class LostEndIT {
    private static final String POSITION = "(convert_from(token, 'UTF8')::jsonb ->> 'globalIndex')::bigint";

    @Test
    void aProcessorCommitsNothingFromMemoryAndTheServerStopsThoughTheLogIsNoShorter() throws SQLException {
        try (Cluster cluster = Cluster.ofNodes(1).start()) {
            Volume data = cluster.createVolume("data", Size.mebibytes(1), 1);
            Database database = cluster.server().database();
            Pid server = cluster.server().process();
            Path log = cluster.sandbox().root().resolve("server.log");
            long before = database.eventCount();

            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                statement.execute("alter table processor_tokens add constraint behind check (processor <> 'orders' or "
                        + POSITION + " <= " + before + ")");
                data.beginAttach(cluster.node(1));
                Await.until(
                        "the log to come to rest on an order",
                        () -> !database.column(
                                        "select id from events where type = 'internal.order.issued' and position > "
                                                + before)
                                .isEmpty());
                Await.until(
                        "the orders' processor to fail",
                        () -> FileTree.text(log).contains("\"behind\""));

                // The server cannot stop before it has recorded why, which gives the processor time to try again.
                try (Connection blocker = database.connect();
                        Statement lock = blocker.createStatement()) {
                    blocker.setAutoCommit(false);
                    lock.execute("lock table recovery_hold in exclusive mode");
                    statement.execute("update events set hash = sha256(hash) where position > " + before
                            + "; alter table processor_tokens drop constraint behind");
                    Await.until(
                            "the processor to try again",
                            () -> FileTree.text(log).contains("'orders', or the log has lost its end")
                                    || ordersPosition(database) > before);
                    assertThat(ordersPosition(database)).isLessThanOrEqualTo(before);
                }
            }

            server.awaitEnd();
            cluster.server().startForRecovery();
            assertThat(new Operator(cluster).plan().reason()).contains("under a running server");
        }
    }

    @Test
    @LongRun
    void aServerThatSleptThroughTheRecoveryStopsAndHoldsNothing() throws SQLException {
        try (Cluster cluster = Cluster.ofNodes(1).servers(2).start();
                Connection connection = cluster.server().database().connect();
                Statement statement = connection.createStatement()) {
            Server first = cluster.server();
            Pid sleeper = cluster.servers().get(1).process();
            cluster.servers().get(1).api().settings();
            sleeper.freeze();
            long slept = first.database().eventCount();

            statement.execute("insert into recovery_hold values (true, 'The log was restored.', 1)");
            String plan = Await.until(
                            "a plan that nothing stands in the way of",
                            () -> first.http().get("/v1/recover"),
                            answer -> answer.status() == 200
                                    && answer.json().path("reason").isTextual()
                                    && answer.json().path("obstacles").isEmpty())
                    .at("/id");
            cluster.cli("recover", "--confirm", plan).succeed();
            statement.execute("update events set hash = sha256(hash) where position <= " + slept);
            sleeper.thaw();

            sleeper.awaitEnd();
            assertThat(first.database().column("select reason from recovery_hold"))
                    .isEmpty();
            cluster.createVolume("data", Size.mebibytes(1), 1);
        }
    }

    private static long ordersPosition(Database database) {
        return Long.parseLong(
                database.column("select " + POSITION + " from processor_tokens where processor = 'orders'")
                        .get(0));
    }
}
