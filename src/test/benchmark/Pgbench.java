package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.Program;

/** The baseline of what the database can commit: single rows, each in its own transaction. */
final class Pgbench {
    private static final Pattern RATE = Pattern.compile("tps = ([0-9.]+)");

    private Pgbench() {}

    static double insertsPerSecond(Cluster cluster, int clients, int seconds) throws IOException, SQLException {
        Database database = cluster.server().database();
        Path script = Files.writeString(
                cluster.sandbox().root().resolve("insert.sql"),
                "insert into baseline (value) values (repeat('x', 200));\n");
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("create table baseline (id bigint generated always as identity primary key, value text)");
            Program pgbench = cluster.sandbox()
                    .start(
                            "pgbench",
                            List.of(
                                    "pgbench",
                                    "-n",
                                    "-c",
                                    "" + clients,
                                    "-T",
                                    "" + seconds,
                                    "-f",
                                    script.toString(),
                                    database.uri()),
                            database.environment());
            String output = pgbench.succeed();
            pgbench.discardOutput();
            statement.execute("drop table baseline");
            return rate(output);
        }
    }

    /** The transactions a second that pgbench has printed. */
    static double rate(String output) {
        Matcher rate = RATE.matcher(output);
        assertThat(rate.find()).as(output).isTrue();
        return Double.parseDouble(rate.group(1));
    }
}
