package dev.holdfast.projections.store;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Where a {@link Projector} keeps its rows: in a batch for the tables, or in memory. */
interface RowSink {
    <V> Optional<V> find(Class<? extends DocumentRow> row, String id, Class<V> view);

    /** {@code index} sets the columns that the row is searched by. */
    <R extends DocumentRow> void save(Class<R> type, Supplier<R> blank, String id, Object view, Consumer<R> index);

    /** For a row that never changes, and that no fold reads. */
    void insert(Object row);

    void remove(Class<? extends DocumentRow> type, String id);
}
