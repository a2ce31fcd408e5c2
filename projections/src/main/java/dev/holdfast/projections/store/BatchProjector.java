package dev.holdfast.projections.store;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OrderEvent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link Projector} on the live tables, or on those of a replay. However many events of a batch change a row, it is read once and written once, and a table
 * takes one round trip each way. Nothing is kept between batches, so memory does not grow with the log.
 */
public final class BatchProjector {
    /** The tables. A row is its values, in the order of {@link ViewTable#columns}. */
    public interface Store {
        List<List<@Nullable Object>> read(ViewTable table, Collection<String> ids);

        /** Deletes the rows with the {@code stale} IDs, and then adds the others. */
        void write(ViewTable table, Collection<String> stale, List<List<@Nullable Object>> rows);
    }

    private final Store store;
    private final Documents documents;
    private final Map<ViewTable, Class<?>> viewTypes = new HashMap<>();

    public BatchProjector(Store store, Documents documents) {
        this.store = store;
        this.documents = documents;
    }

    /** The open orders have a processor of their own, which may stand at another position than the views'. Returns the views that it has written. */
    public List<Object> project(List<Logged> forViews, List<Logged> forOrders) {
        Batch batch = new Batch(idsIn(forViews), idsOfOrders(forOrders));
        Projector projector = new Projector(batch);
        forViews.forEach(projector::projectViews);
        forOrders.forEach(projector::projectOrders);
        return batch.flush();
    }

    /** Whether two documents of a table mean the same, though an earlier release may have spelled one of them. */
    public boolean meanTheSame(ViewTable table, String one, String other) {
        Class<?> type = viewTypes.get(table);
        try {
            return type != null && documents.read(one, type).equals(documents.read(other, type));
        } catch (RuntimeException unreadable) {
            return false;
        }
    }

    private static Set<String> idsIn(List<Logged> events) {
        Set<String> ids = new HashSet<>();
        for (Logged logged : events) {
            ids.add(logged.aggregateId());
            Optional.ofNullable(logged.recorded().origin().operationId()).ifPresent(id -> ids.add(id.value()));
        }
        return ids;
    }

    private static Set<String> idsOfOrders(List<Logged> events) {
        return events.stream()
                .map(Logged::event)
                .filter(OrderEvent.class::isInstance)
                .map(event -> ((OrderEvent) event).orderId().value())
                .collect(Collectors.toSet());
    }

    /** A row, or the knowledge that there is none. */
    private static final class Slot {
        @Nullable
        DocumentRow row;

        @Nullable
        Object view;

        boolean stored;
        boolean changed;
    }

    private final class Batch implements RowSink {
        private final Set<String> likely;
        private final Set<String> orders;
        private final Map<ViewTable, Map<String, Slot>> slots = new HashMap<>();
        private final Map<ViewTable, List<List<@Nullable Object>>> added = new HashMap<>();

        Batch(Set<String> likely, Set<String> orders) {
            this.likely = likely;
            this.orders = orders;
        }

        @Override
        public <V> Optional<V> find(Class<? extends DocumentRow> row, String id, Class<V> view) {
            Slot slot = slot(row, id);
            if (slot.view == null && slot.row != null) {
                slot.view = documents.read(slot.row.document, view);
            }
            return Optional.ofNullable(slot.view).map(view::cast);
        }

        @Override
        public <R extends DocumentRow> void save(
                Class<R> type, Supplier<R> blank, String id, Object view, Consumer<R> index) {
            Slot slot = slot(type, id);
            R row = slot.row == null ? blank.get() : type.cast(slot.row);
            row.id = id;
            index.accept(row);
            slot.row = row;
            slot.view = view;
            slot.changed = true;
        }

        @Override
        public void insert(Object row) {
            add(ViewTable.of(row.getClass()), row);
        }

        @Override
        public void remove(Class<? extends DocumentRow> type, String id) {
            Slot slot = slot(type, id);
            slot.row = null;
            slot.view = null;
            slot.changed = true;
        }

        List<Object> flush() {
            List<Object> written = new ArrayList<>();
            for (ViewTable table : ViewTable.all()) {
                List<String> stale = new ArrayList<>();
                slots.getOrDefault(table, Map.of()).forEach((id, slot) -> {
                    if (slot.changed && slot.stored) {
                        stale.add(id);
                    }
                    if (slot.changed && slot.row != null && slot.view != null) {
                        viewTypes.put(table, slot.view.getClass());
                        slot.row.document = documents.write(slot.view);
                        add(table, slot.row);
                        written.add(slot.view);
                    }
                });
                store.write(table, stale, added.getOrDefault(table, List.of()));
            }
            return written;
        }

        private void add(ViewTable table, Object row) {
            added.computeIfAbsent(table, unused -> new ArrayList<>()).add(table.valuesOf(row));
        }

        /** The first use of a table reads all the rows that the batch is likely to want from it. */
        private Slot slot(Class<? extends DocumentRow> type, String id) {
            ViewTable table = ViewTable.of(type);
            Map<String, Slot> known =
                    slots.computeIfAbsent(table, unused -> read(table, orders.contains(id) ? orders : likely));
            return known.computeIfAbsent(id, unused -> read(table, Set.of(id)).get(id));
        }

        private Map<String, Slot> read(ViewTable table, Set<String> ids) {
            Map<String, Slot> found = new HashMap<>();
            ids.forEach(id -> found.put(id, new Slot()));
            for (List<@Nullable Object> values : store.read(table, ids)) {
                DocumentRow row = table.rowOf(values);
                Slot slot = requireNonNull(found.get(row.id));
                slot.row = row;
                slot.stored = true;
            }
            return found;
        }
    }
}
