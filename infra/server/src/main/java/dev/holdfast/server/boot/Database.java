package dev.holdfast.server.boot;

import java.sql.DriverManager;
import java.sql.SQLException;

/** Where PostgreSQL is, and how to sign in. */
record Database(String url, String user, String password) {
    /** Connects once, so that a wrong setting or a newer format is one line rather than a failure deep inside Quarkus's start. */
    void check(boolean embeddedKafka) {
        DriverManager.setLoginTimeout(10);
        try (java.sql.Connection connection = DriverManager.getConnection(url, user, password)) {
            StoredFormat.requireReadable(connection);
            OtherServers.requireCompatible(connection, embeddedKafka);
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
}
