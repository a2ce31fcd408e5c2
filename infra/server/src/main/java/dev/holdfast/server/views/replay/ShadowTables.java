package dev.holdfast.server.views.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.holdfast.projections.store.BatchProjector;
import dev.holdfast.projections.store.ViewTable;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A second set of the views' tables, which nothing reads until they take the place of the live ones. */
final class ShadowTables implements BatchProjector.Store, AutoCloseable {
    private static final String PREFIX = "replay_";
    private static final Pattern INDEX = Pattern.compile("CREATE (UNIQUE )?INDEX \\S+ ON \\S+ (.*)", Pattern.DOTALL);

    /** {@code constraint} is the definition of the constraint that the index belongs to, if any. */
    private record Index(
            String name,
            String definition,
            boolean primary,
            @Nullable String constraint) {}

    private final ReplayConnection connection;

    /** {@code durable} tables can replace the live ones. Others are quicker to write. */
    ShadowTables(ReplayConnection connection, boolean durable) {
        this.connection = connection;
        drop(); // A server may have died in the middle of a job.
        for (ViewTable table : ViewTable.all()) {
            connection.execute("create " + (durable ? "" : "unlogged ") + "table " + nameOf(table) + " (like "
                    + table.name() + " including all excluding indexes)");
            // Indexes are built at the end, which is several times quicker. Only documents are looked up before that.
            indexesOf(table).stream()
                    .filter(index -> neededAtOnce(table, index))
                    .forEach(index -> create(table, index));
        }
    }

    static String nameOf(ViewTable table) {
        return PREFIX + table.name();
    }

    @Override
    public List<List<@Nullable Object>> read(ViewTable table, Collection<String> ids) {
        return connection.query(
                "select " + String.join(", ", table.columns()) + " from " + nameOf(table) + " where id = any(?)",
                table::valuesIn,
                (Object) ids.toArray(String[]::new));
    }

    @Override
    public void write(ViewTable table, Collection<String> stale, List<List<@Nullable Object>> rows) {
        if (!stale.isEmpty()) {
            connection.execute(
                    "delete from " + nameOf(table) + " where id = any(?)", (Object) stale.toArray(String[]::new));
        }
        if (!rows.isEmpty()) {
            connection.copy(
                    "copy " + nameOf(table) + " (" + String.join(", ", table.columns()) + ") from stdin (format csv)",
                    asCsv(rows));
        }
    }

    /** Gives the table the rest of its live twin's indexes, calling back after each. */
    void index(ViewTable table, Runnable progress) {
        for (Index index : indexesOf(table)) {
            if (!neededAtOnce(table, index)) {
                create(table, index);
                progress.run();
            }
        }
        connection.execute("analyze " + nameOf(table));
    }

    /** In a transaction that has locked the live table. The indexes get their names back, since migrations may use them. */
    void promote(ViewTable table) {
        List<Index> indexes = indexesOf(table);
        connection.execute("drop table " + table.name());
        connection.execute("alter table " + nameOf(table) + " rename to " + table.name());
        indexes.forEach(
                index -> connection.execute("alter index " + PREFIX + index.name() + " rename to " + index.name()));
    }

    @Override
    public void close() {
        drop();
    }

    private void drop() {
        connection.execute("drop table if exists "
                + ViewTable.all().stream().map(ShadowTables::nameOf).collect(joining(", ")));
    }

    private static boolean neededAtOnce(ViewTable table, Index index) {
        return index.primary() && table.holdsDocuments();
    }

    private List<Index> indexesOf(ViewTable table) {
        return connection.query(
                """
                select relname, pg_get_indexdef(indexrelid), indisprimary, pg_get_constraintdef(pg_constraint.oid)
                from pg_index join pg_class on pg_class.oid = indexrelid left join pg_constraint on conindid = indexrelid
                where indrelid = ?::regclass""",
                row -> new Index(row.getString(1), row.getString(2), row.getBoolean(3), row.getString(4)),
                table.name());
    }

    private void create(ViewTable table, Index index) {
        connection.execute(
                index.constraint() != null
                        ? "alter table " + nameOf(table) + " add constraint " + PREFIX + index.name() + " "
                                + index.constraint()
                        : INDEX.matcher(index.definition())
                                .replaceFirst(
                                        "create $1index " + PREFIX + index.name() + " on " + nameOf(table) + " $2"));
    }

    /** An unquoted empty field is null. */
    private static byte[] asCsv(List<List<@Nullable Object>> rows) {
        StringBuilder csv = new StringBuilder();
        for (List<@Nullable Object> row : rows) {
            for (Object value : row) {
                String text = ViewTable.textOf(value);
                if (text != null) {
                    csv.append('"').append(text.replace("\"", "\"\"")).append('"');
                }
                csv.append(',');
            }
            csv.setCharAt(csv.length() - 1, '\n');
        }
        return csv.toString().getBytes(UTF_8);
    }
}
