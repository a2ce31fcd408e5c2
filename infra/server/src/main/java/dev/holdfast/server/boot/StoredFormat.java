package dev.holdfast.server.boot;

import java.sql.ResultSet;
import java.sql.SQLException;

/** The database's format. A server migrates an older one forward, and leaves a newer one untouched. */
final class StoredFormat {
    /** Raised, by a migration, in each release that stores something that the release before it cannot read. */
    static final int CURRENT = 4;

    private StoredFormat() {}

    /** Format 1, like an empty database, has no such table. */
    static void requireReadable(java.sql.Connection connection) throws SQLException {
        try (java.sql.Statement statement = connection.createStatement()) {
            try (ResultSet table = statement.executeQuery("select to_regclass('stored_format') is not null")) {
                if (!table.next() || !table.getBoolean(1)) {
                    return;
                }
            }
            try (ResultSet row =
                    statement.executeQuery("select format, since_version from stored_format order by format desc")) {
                if (row.next() && row.getInt(1) > CURRENT) {
                    throw new StartupException("The database has format " + row.getInt(1)
                            + ", and this server reads up to format " + CURRENT + ". Nothing was changed. Run version "
                            + row.getString(2) + " or later, or restore a backup from before that upgrade.");
                }
            }
        }
    }
}
