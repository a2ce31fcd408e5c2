package dev.holdfast.projections.store;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The views, folded by the same {@link Projector} into memory. It forgets operations that have ended and volumes that have left nothing
 * behind, so it grows with the cluster and not with its history.
 */
public final class MemoryViews {
    private final Map<Class<?>, Map<String, Object>> tables = new HashMap<>();
    private final Projector projector = new Projector(new Sink());

    public void apply(Logged logged) {
        projector.projectViews(logged);
        projector.projectOrders(logged);
    }

    public <V> Optional<V> find(Class<V> view, String id) {
        return tables.values().stream()
                .map(table -> table.get(id))
                .filter(view::isInstance)
                .map(view::cast)
                .findFirst();
    }

    /** Oldest first. */
    public <V> List<V> all(Class<V> view) {
        return tables.values().stream()
                .flatMap(table -> table.values().stream())
                .filter(view::isInstance)
                .map(view::cast)
                .toList();
    }

    private static boolean isFinished(Object view) {
        return (view instanceof OperationView operation && operation.hasEnded())
                || (view instanceof VolumeView volume
                        && !volume.exists()
                        && volume.replicas().isEmpty());
    }

    private final class Sink implements RowSink {
        @Override
        public <V> Optional<V> find(Class<? extends DocumentRow> row, String id, Class<V> view) {
            return Optional.ofNullable(table(row).get(id)).map(view::cast);
        }

        @Override
        public <R extends DocumentRow> void save(
                Class<R> type, Supplier<R> blank, String id, Object view, Consumer<R> index) {
            table(type).compute(id, (unused, before) -> isFinished(view) ? null : view);
        }

        @Override
        public void insert(Object row) {
            // Such rows only index the log.
        }

        @Override
        public void remove(Class<? extends DocumentRow> type, String id) {
            table(type).remove(id);
        }

        private Map<String, Object> table(Class<?> row) {
            return tables.computeIfAbsent(row, unused -> new LinkedHashMap<>());
        }
    }
}
