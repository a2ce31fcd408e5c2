package system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A server's PostgreSQL, for looking at what is stored and for holding locks. */
public record Database(int port, String name, String password) {
    public static final String USER = "holdfast";

    public String url() {
        return "jdbc:postgresql://" + Ports.LOOPBACK + ":" + port + "/" + name;
    }

    /** For PostgreSQL's own tools, with {@link #environment}. */
    public String uri() {
        return "postgresql://" + USER + "@" + Ports.LOOPBACK + ":" + port + "/" + name;
    }

    public Map<String, String> environment() {
        return Map.of("PGPASSWORD", password);
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), USER, password);
    }

    /** The first column of each row, as text. A database that is away is an {@link UncheckedIOException}, so that it can be awaited. */
    public List<String> column(String query) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        } catch (SQLException e) {
            throw new UncheckedIOException(new IOException(e));
        }
    }

    /** How many events are committed, whether or not they have a position yet. */
    public long eventCount() {
        return Long.parseLong(column("select count(*) from events").get(0));
    }

    /** Like {@link #eventCount}, without the records of refused requests. */
    public long decisionCount() {
        return Long.parseLong(column("select count(*) from events where aggregate_type <> 'request'")
                .get(0));
    }

    /** The outages of the control plane that are on record, oldest first. */
    public List<ControlPlaneOutage> outages() {
        return column(
                        "select convert_from(payload, 'UTF8') from events where type = 'control-plane.outage' order by time")
                .stream()
                .map(json -> Json.read(json.getBytes(UTF_8), ControlPlaneOutage.class))
                .toList();
    }

    /** Stops every saga, and nothing else, until the connection is closed. */
    public Connection holdSagas() throws SQLException {
        Connection connection = connect();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "select owner from processor_tokens where processor = 'sagas' for update")) {
            if (!row.next()) {
                connection.close();
                throw new AssertionError("The sagas' processor has no token.");
            }
        }
        return connection;
    }
}
