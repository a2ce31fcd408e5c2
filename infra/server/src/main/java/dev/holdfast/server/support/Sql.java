package dev.holdfast.server.support;

import dev.holdfast.commands.value.Text;
import jakarta.inject.Singleton;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.RollbackException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.axonframework.common.AxonTransientException;
import org.jspecify.annotations.Nullable;

/** Plain SQL, in the caller's transaction if there is one. */
@Singleton
public record Sql(DataSource database) {
    /**
     * For each connection. A statement keeps its plan, and tables such as that of the open orders go from empty to thousands of rows, most
     * of them dead, before PostgreSQL next looks at them. Only a plain index scan is quick in each of these states.
     */
    public static final String PLANNING = "set enable_seqscan = off; set random_page_cost = 1; set jit = off";

    /** Compares with each of an array of texts. Hiding its length from PostgreSQL lets that keep one plan, and not make one for each use. */
    public static final String ANY_TEXT = "any((select ?::text[])::text[])";

    /** Reads the current row. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** The database failed, or could not be reached. */
    public static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Failure(SQLException cause) {
            super(cause);
        }

        /** PostgreSQL's code for it, or empty. */
        public String state() {
            return getCause() instanceof SQLException cause ? Objects.requireNonNullElse(cause.getSQLState(), "") : "";
        }
    }

    public <T> List<T> query(String sql, RowReader<T> reader, @Nullable Object... parameters) {
        return pooled(connection -> query(connection, 0, sql, reader, parameters));
    }

    public <T> Optional<T> first(String sql, RowReader<T> reader, @Nullable Object... parameters) {
        return query(sql, reader, parameters).stream().findFirst();
    }

    public boolean exists(String sql, @Nullable Object... parameters) {
        return !query(sql, row -> true, parameters).isEmpty();
    }

    /** Sends two queries in one round trip, and gives the rows of the second. */
    public <T> List<T> queryAfter(String first, String second, RowReader<T> reader, @Nullable Object... parameters) {
        return pooled(connection -> query(connection, 1, first + "; " + second, reader, parameters));
    }

    public int update(String sql, @Nullable Object... parameters) {
        return pooled(connection -> update(connection, sql, parameters));
    }

    /** On a connection from outside the pool. The results of the first {@code skipped} statements are passed over. */
    public static <T> List<T> query(
            Connection connection, int skipped, String sql, RowReader<T> reader, @Nullable Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            execute(statement, parameters);
            for (int passed = 0; passed < skipped; passed++) {
                statement.getMoreResults();
            }
            List<T> rows = new ArrayList<>();
            try (ResultSet row = statement.getResultSet()) {
                while (row.next()) {
                    rows.add(reader.read(row));
                }
            }
            return rows;
        }
    }

    public static int update(Connection connection, String sql, @Nullable Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            execute(statement, parameters);
            return statement.getUpdateCount();
        }
    }

    /** Whether the failure is the database's absence or a lost race, which passes, rather than a fault in what was asked of it. */
    public static boolean isPassing(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof AxonTransientException
                    || cause instanceof RollbackException
                    || cause instanceof HeuristicMixedException) {
                return true;
            }
            if (cause instanceof SQLException sql) {
                // No state is the pool's own refusal; the classes are connection, rollback, resources, intervention and
                // I/O.
                return sql.getSQLState() == null || sql.getSQLState().matches("(08|40|53|57|58).*");
            }
        }
        return false;
    }

    private static void execute(PreparedStatement statement, @Nullable Object... parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i] instanceof Text text ? text.value() : parameters[i]);
        }
        statement.execute();
    }

    private interface Use<T> {
        T of(Connection connection) throws SQLException;
    }

    private <T> T pooled(Use<T> use) {
        try (Connection connection = database.getConnection()) {
            return use.of(connection);
        } catch (SQLException e) {
            throw new Failure(e);
        }
    }
}
