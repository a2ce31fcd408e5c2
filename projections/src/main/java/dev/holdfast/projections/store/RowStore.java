package dev.holdfast.projections.store;

import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Reads and writes views in the caller's transaction. */
final class RowStore implements RowSink {
    private final EntityManager entities;
    private final Documents documents;

    RowStore(EntityManager entities, Documents documents) {
        this.entities = entities;
        this.documents = documents;
    }

    @Override
    public <V> Optional<V> find(Class<? extends DocumentRow> row, String id, Class<V> view) {
        return Optional.ofNullable(entities.find(row, id)).map(found -> documents.read(found.document, view));
    }

    /** {@code query} selects documents, and numbers its parameters from 1. */
    <V> List<V> list(Class<V> view, int limit, String query, Object... parameters) {
        return select(String.class, limit, query, parameters).stream()
                .map(json -> documents.read(json, view))
                .toList();
    }

    <T> List<T> select(Class<T> type, int limit, String query, Object... parameters) {
        jakarta.persistence.TypedQuery<T> typed =
                entities.createQuery(query, type).setMaxResults(limit);
        for (int i = 0; i < parameters.length; i++) {
            typed.setParameter(i + 1, parameters[i]);
        }
        return typed.getResultList();
    }

    @Override
    public <R extends DocumentRow> void save(
            Class<R> type, Supplier<R> blank, String id, Object view, Consumer<R> index) {
        R found = entities.find(type, id);
        R row = found == null ? blank.get() : found;
        row.id = id;
        row.document = documents.write(view);
        index.accept(row);
        if (found == null) {
            entities.persist(row);
        }
    }

    @Override
    public void insert(Object row) {
        entities.persist(row);
    }

    @Override
    public void remove(Class<? extends DocumentRow> type, String id) {
        Optional.ofNullable(entities.find(type, id)).ifPresent(entities::remove);
    }
}
