package dev.holdfast.server.views.replay;

import dev.holdfast.server.support.Sql;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.sql.*;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/** A connection that a job keeps for itself, outside of JTA, for its own transactions. */
final class ReplayConnection implements AutoCloseable {
    private static final long JOB_LOCK = 0x5265706c61790000L;
    private static final int FETCH = 200;

    /** Building an index of a long log outlasts the usual limit on the database's silence. */
    private static final Duration SILENCE = Duration.ofMinutes(30);

    private interface Call<T> {
        T run() throws SQLException, IOException;
    }

    private interface Action {
        void run() throws SQLException;
    }

    private final DataSource database;
    private final Connection connection;
    private final int usualSilenceMillis;
    private @Nullable Connection lock;

    ReplayConnection(DataSource database) {
        this.database = database;
        connection = call(database::getConnection);
        try {
            usualSilenceMillis = connection.getNetworkTimeout();
            connection.setNetworkTimeout(Runnable::run, (int) SILENCE.toMillis());
            try (Statement statement = connection.createStatement()) {
                statement.execute("reset enable_seqscan; reset random_page_cost"); // A job reads whole tables.
            }
        } catch (SQLException e) {
            run(connection::close);
            throw new IllegalStateException(e);
        }
    }

    /**
     * One job runs at a time, whichever server it is on. The lock is an open transaction on a second connection, so a crash frees
     * it, and a pooler cannot hand it to anybody else.
     */
    boolean tryLock() {
        return call(() -> {
            Connection holder = database.getConnection();
            lock = holder;
            holder.setAutoCommit(false);
            try (Statement statement = holder.createStatement()) {
                statement.execute("set local idle_in_transaction_session_timeout = 0");
                try (ResultSet row = statement.executeQuery("select pg_try_advisory_xact_lock(" + JOB_LOCK + ")")) {
                    if (row.next() && row.getBoolean(1)) {
                        return true;
                    }
                }
            }
            unlock();
            return false;
        });
    }

    void execute(String sql, Object... parameters) {
        run(() -> {
            try (PreparedStatement statement = prepare(sql, parameters)) {
                statement.execute();
            }
        });
    }

    <T> List<T> query(String sql, Sql.RowReader<T> reader, Object... parameters) {
        List<T> rows = new ArrayList<>();
        each(sql, reader, rows::add, parameters);
        return rows;
    }

    /** Inside a transaction, it holds only a few rows at a time. */
    <T> void each(String sql, Sql.RowReader<T> reader, Consumer<T> action, Object... parameters) {
        run(() -> {
            try (PreparedStatement statement = prepare(sql, parameters);
                    ResultSet row = statement.executeQuery()) {
                while (row.next()) {
                    action.accept(reader.read(row));
                }
            }
        });
    }

    void copy(String sql, byte[] rows) {
        call(() -> connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql, new ByteArrayInputStream(rows)));
    }

    /** {@code setUp} is the transaction's first statement. */
    <T> T transaction(String setUp, Supplier<T> action) {
        run(() -> connection.setAutoCommit(false));
        try {
            execute(setUp);
            T result = action.get();
            run(this::requireLock);
            run(connection::commit);
            return result;
        } finally {
            run(connection::rollback);
            run(() -> connection.setAutoCommit(true));
        }
    }

    @Override
    public void close() {
        run(() -> {
            try (connection) {
                unlock();
                execute(Sql.PLANNING);
                connection.setNetworkTimeout(Runnable::run, usualSilenceMillis);
            }
        });
    }

    private void requireLock() throws SQLException {
        if (lock != null && !lock.isValid(0)) {
            throw new SQLException("The connection that held the job's lock has ended.", "08006");
        }
    }

    private void unlock() throws SQLException {
        try (Connection holder = lock) {
            lock = null;
            if (holder != null) {
                holder.rollback();
            }
        }
    }

    private PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        statement.setFetchSize(FETCH);
        // The tables grow from nothing, so a plan that was kept from their first rows would scan them whole.
        statement.unwrap(PGStatement.class).setPrepareThreshold(0);
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    private static void run(Action action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    private static <T> T call(Call<T> call) {
        try {
            return call.run();
        } catch (SQLException | IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
