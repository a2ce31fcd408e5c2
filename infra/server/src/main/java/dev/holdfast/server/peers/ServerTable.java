package dev.holdfast.server.peers;

import dev.holdfast.server.settings.ServerInstance;
import dev.holdfast.server.support.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigProvider;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** The table of servers, over a connection outside the pool, so that a server that is merely busy can still sign it. */
final class ServerTable implements AutoCloseable {
    /** For one statement's transaction. A setting of the session would reach other transactions through a pooler. */
    private static final String BRIEF_LOCKS = "select set_config('lock_timeout', '1s', true); ";

    private final ServerInstance self;
    private final Connection connection;

    ServerTable(ServerInstance self) throws SQLException {
        this.self = self;
        Config config = ConfigProvider.getConfig();
        Properties properties = new Properties();
        properties.setProperty("user", config.getValue("quarkus.datasource.username", String.class));
        properties.setProperty(
                "password",
                config.getOptionalValue("quarkus.datasource.password", String.class)
                        .orElse(""));
        properties.setProperty("connectTimeout", "5");
        properties.setProperty("socketTimeout", "5");
        connection =
                DriverManager.getConnection(config.getValue("quarkus.datasource.jdbc.url", String.class), properties);
        try {
            execute(self.signature() + "; listen " + Notifier.CHANNEL);
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /** A server that was evicted goes to the end of the line. */
    void sign(long statePosition) throws SQLException {
        execute("""
                insert into servers values (?, ?, ?, now(), now(), false, ?) on conflict (run) do update
                set seen_at = now(), evicted = false, state_position = excluded.state_position,
                    joined_at = case when servers.evicted then now() else servers.joined_at end""", self.id(), self.name(), self.format(), statePosition);
    }

    ServerList read() throws SQLException {
        return new ServerList(Sql.query(
                connection,
                0,
                """
                select run, name, (extract(epoch from now() - seen_at) * 1000)::bigint,
                    run = ? or exists(select from pg_stat_get_activity(null) where application_name = run), evicted, state_position
                from servers order by joined_at, run""",
                row -> new ServerList.Entry(
                        row.getString(1),
                        row.getString(2),
                        Duration.ofMillis(row.getLong(3)),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getLong(6)),
                self.id()));
    }

    /** Ending its connections rolls back its transactions, and so frees every lock that it holds, those on its claims too. */
    void evict(String instance) throws SQLException {
        execute(
                "select pg_terminate_backend(pid) from pg_stat_activity"
                        + " where application_name = ? and usename = session_user and datname = current_database()",
                instance);
        execute("update processor_tokens set owner = null where owner = ?", instance);
        execute("update servers set evicted = true where run = ?", instance);
        execute("delete from servers where seen_at < now() - interval '1 day'");
    }

    void leave() throws SQLException {
        execute("delete from servers where run = ?", self.id());
    }

    /** What the other servers have sent, waiting for it if need be. */
    List<String> listen(Duration timeout) throws SQLException {
        PGNotification[] heard =
                connection.unwrap(PGConnection.class).getNotifications((int) Math.max(1, timeout.toMillis()));
        return heard == null
                ? List.of()
                : Stream.of(heard).map(PGNotification::getParameter).toList();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private void execute(String sql, Object... parameters) throws SQLException {
        Sql.update(connection, BRIEF_LOCKS + sql, parameters);
    }
}
