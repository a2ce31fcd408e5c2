package dev.holdfast.server.boot;

import dev.holdfast.server.settings.StartupException;
import dev.holdfast.server.support.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where PostgreSQL is, and how to sign in. */
record Database(String url, String user, String password) {
    /** Raised, by a migration, in each release that stores something that the release before it cannot read. */
    static final int FORMAT = 4;

    /** That of 0.3.0, the first release. */
    private static final int OLDEST_FORMAT = 3;

    /**
     * The driver would take the first host that answers, even a standby, and would spend all of a request's timeout on one that
     * is away. What the operator's URL sets stays.
     */
    static Database external(String url, String user, String password) {
        String whole = url;
        for (String setting : List.of("targetServerType=primary", "connectTimeout=3")) {
            if (!Pattern.compile("[?&]" + setting.substring(0, setting.indexOf('=') + 1))
                    .matcher(url)
                    .find()) {
                whole += (whole.contains("?") ? "&" : "?") + setting;
            }
        }
        return new Database(whole, user, password);
    }

    /** Connects once, so that a wrong setting or format is one line rather than a failure deep inside Quarkus's start. */
    void check(boolean embeddedKafka) {
        DriverManager.setLoginTimeout(20);
        try (Connection connection = DriverManager.getConnection(url, user, password)) {
            requireReadable(connection);
            requireCompatibleServers(connection, embeddedKafka);
        } catch (SQLException e) {
            String why = String.valueOf(e.getMessage())
                    .lines()
                    .findFirst()
                    .orElse("")
                    .replace(url, "<the URL>");
            throw new StartupException(
                    "Cannot connect to PostgreSQL: " + why
                            + " Check --database-url, --database-user and HOLDFAST_DATABASE_PASSWORD.",
                    e);
        }
    }

    @Override
    public String toString() {
        return "Database[user=" + user + "]";
    }

    /** A server migrates an older release's format forward, and leaves any other untouched. */
    private static void requireReadable(Connection connection) throws SQLException {
        // Format 1 has a log but no stored_format. Another server may be creating both, so the log comes first.
        Map.Entry<String, Integer> stored = Stream.concat(
                        formats(connection, "events", "select '', 1").stream(),
                        formats(connection, "stored_format", "select since_version, format from stored_format")
                                .stream())
                .max(Map.Entry.comparingByValue())
                .orElse(Map.entry("", FORMAT));
        if (stored.getValue() < OLDEST_FORMAT || stored.getValue() > FORMAT) {
            String remedy = stored.getValue() > FORMAT
                    ? "Run version " + stored.getKey() + " or later, or restore a backup from before that upgrade."
                    : "No release wrote that format. Use an empty database, or a new --data-dir.";
            throw new StartupException(
                    "The database has format %d, and this server reads formats %d to %d. Nothing was changed. %s"
                            .formatted(stored.getValue(), OLDEST_FORMAT, FORMAT, remedy));
        }
    }

    /** Refuses to start beside servers that this one would harm. */
    private static void requireCompatibleServers(Connection connection, boolean embeddedKafka) throws SQLException {
        for (Map.Entry<String, Integer> server : formats(
                connection,
                "servers",
                "select name, format from servers where seen_at > now() - interval '5 seconds'"
                        + " and run in (select application_name from pg_stat_activity)")) {
            String other = "The server " + server.getKey() + " is running on this database";
            if (server.getValue() != FORMAT) {
                throw new StartupException(other + ", with format " + server.getValue()
                        + ". Stop every server before starting one of format " + FORMAT + ".");
            } else if (embeddedKafka) {
                throw new StartupException(other + ". Give --kafka-bootstrap, so that both publish to the same Kafka.");
            }
        }
    }

    /** Rows of a name and a format. These checks come before the migrations, so the table may not be there yet. */
    private static List<Map.Entry<String, Integer>> formats(Connection connection, String table, String query)
            throws SQLException {
        boolean exists = Sql.query(connection, 0, "select to_regclass(?) is not null", row -> row.getBoolean(1), table)
                .get(0);
        return exists ? Sql.query(connection, 0, query, row -> Map.entry(row.getString(1), row.getInt(2))) : List.of();
    }
}
