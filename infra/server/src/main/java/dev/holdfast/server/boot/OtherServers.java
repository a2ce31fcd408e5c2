package dev.holdfast.server.boot;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Refuses to start beside servers that this one would harm. It comes before the migrations. */
final class OtherServers {
    private OtherServers() {}

    static void requireCompatible(Connection connection, boolean embeddedKafka) throws SQLException {
        try (java.sql.Statement statement = connection.createStatement()) {
            try (ResultSet table = statement.executeQuery("select to_regclass('servers') is not null")) {
                if (!table.next() || !table.getBoolean(1)) {
                    return;
                }
            }
            try (ResultSet row = statement.executeQuery(
                    "select name, format from servers where seen_at > now() - interval '5 seconds'"
                            + " and run in (select application_name from pg_stat_activity)")) {
                while (row.next()) {
                    String other = "The server " + row.getString(1) + " is running on this database";
                    if (row.getInt(2) != StoredFormat.CURRENT) {
                        throw new StartupException(other + ", with format " + row.getInt(2)
                                + ". Stop every server before starting one of format " + StoredFormat.CURRENT + ".");
                    } else if (embeddedKafka) {
                        throw new StartupException(
                                other + ". Give --kafka-bootstrap, so that both publish to the same Kafka.");
                    }
                }
            }
        }
    }
}
