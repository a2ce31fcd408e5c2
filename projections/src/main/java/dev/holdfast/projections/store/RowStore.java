package dev.holdfast.projections.store;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Query;
import jakarta.persistence.SynchronizationType;
import jakarta.persistence.TypedQuery;
import java.util.List;

/** Reads views. Each query has a session of its own, so a reader holds no connection between two, and needs no transaction. */
final class RowStore {
    private final EntityManagerFactory sessions;
    private final Documents documents;

    RowStore(EntityManagerFactory sessions, Documents documents) {
        this.sessions = sessions;
        this.documents = documents;
    }

    /** {@code query} selects documents, and numbers its parameters from 1. */
    <V> List<V> list(Class<V> view, int limit, String query, Object... parameters) {
        return select(String.class, limit, query, parameters).stream()
                .map(json -> documents.read(json, view))
                .toList();
    }

    /** In SQL, which takes the IDs as one array where JPQL would make a new statement for each number of them. With a result class, Hibernate would keep a new plan for every call. */
    <V> List<V> among(Class<V> view, ViewTable table, String where, String[] ids) {
        return ids.length == 0 ? List.of() : matching(view, table, Integer.MAX_VALUE, " where " + where, (Object) ids);
    }

    /** In SQL. {@code rest} follows the table's name. */
    <V> List<V> matching(Class<V> view, ViewTable table, int limit, String rest, Object... parameters) {
        return sql(limit, "select document from " + table.name() + rest, parameters).stream()
                .map(json -> documents.read((String) json, view))
                .toList();
    }

    List<?> sql(int limit, String query, Object... parameters) {
        try (EntityManager entities = sessions.createEntityManager(SynchronizationType.UNSYNCHRONIZED)) {
            Query untyped = entities.createNativeQuery(query);
            for (int i = 0; i < parameters.length; i++) {
                untyped.setParameter(i + 1, parameters[i]);
            }
            return (limit == Integer.MAX_VALUE ? untyped : untyped.setMaxResults(limit)).getResultList();
        }
    }

    <T> List<T> select(Class<T> type, int limit, String query, Object... parameters) {
        try (EntityManager entities = sessions.createEntityManager(SynchronizationType.UNSYNCHRONIZED)) {
            TypedQuery<T> typed = entities.createQuery(query, type);
            for (int i = 0; i < parameters.length; i++) {
                typed.setParameter(i + 1, parameters[i]);
            }
            return (limit == Integer.MAX_VALUE ? typed : typed.setMaxResults(limit)).getResultList();
        }
    }
}
