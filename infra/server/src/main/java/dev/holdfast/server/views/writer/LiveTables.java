package dev.holdfast.server.views.writer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.projections.store.BatchProjector;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.projections.store.ViewTable;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The views' tables as a processor's batch reads and writes them, with one statement for each. */
@Singleton
record LiveTables(Sql sql, Documents documents) implements BatchProjector.Store {
    private static final Map<ViewTable, String> UPSERTS =
            ViewTable.all().stream().collect(Collectors.toMap(table -> table, LiveTables::upsert));

    /** Returns the views that it has written. */
    List<Object> project(List<Logged> forViews, List<Logged> forOrders) {
        return new BatchProjector(this, documents).project(forViews, forOrders);
    }

    @Override
    public List<List<@Nullable Object>> read(ViewTable table, Collection<String> ids) {
        return sql.query(
                "select " + String.join(", ", table.columns()) + " from " + table.name() + " where id = "
                        + Sql.ANY_TEXT,
                table::valuesIn,
                (Object) ids.toArray(String[]::new));
    }

    @Override
    public void write(ViewTable table, Collection<String> stale, List<List<@Nullable Object>> rows) {
        Set<String> gone = new HashSet<>(stale);
        rows.forEach(row -> gone.remove(ViewTable.textOf(row.get(0))));
        if (!gone.isEmpty()) {
            sql.update("delete from " + table.name() + " where id = " + Sql.ANY_TEXT, (Object)
                    gone.toArray(String[]::new));
        }
        if (!rows.isEmpty()) {
            @Nullable String[][] columns = new String[table.columns().size()][rows.size()];
            for (int row = 0; row < rows.size(); row++) {
                for (int column = 0; column < columns.length; column++) {
                    columns[column][row] = ViewTable.textOf(rows.get(row).get(column));
                }
            }
            sql.update(requireNonNull(UPSERTS.get(table)), (Object[]) columns);
        }
    }

    private static String upsert(ViewTable table) {
        List<String> columns = table.columns();
        String names = String.join(", ", columns);
        String insert = "insert into " + table.name() + " (" + names + ") select "
                + IntStream.range(0, columns.size())
                        .mapToObj(index ->
                                columns.get(index) + "::" + table.types().get(index))
                        .collect(joining(", "))
                + " from unnest(" + String.join(", ", Collections.nCopies(columns.size(), "?::text[]")) + ") new ("
                + names + ")";
        return !table.holdsDocuments()
                ? insert
                : insert + " on conflict (id) do update set "
                        + columns.stream()
                                .skip(1)
                                .map(column -> column + " = excluded." + column)
                                .collect(joining(", "));
    }
}
