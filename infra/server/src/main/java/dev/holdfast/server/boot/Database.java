package dev.holdfast.server.boot;

import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/** Where PostgreSQL is, and how to sign in. */
record Database(String url, String user, String password) {
    /**
     * The driver would take the first host that answers, even a standby, and would spend all of a request's patience on one that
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

    /** Connects once, so that a wrong setting or a newer format is one line rather than a failure deep inside Quarkus's start. */
    void check(boolean embeddedKafka) {
        DriverManager.setLoginTimeout(20);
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
