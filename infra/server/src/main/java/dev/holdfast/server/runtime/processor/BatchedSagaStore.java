package dev.holdfast.server.runtime.processor;

import static java.util.Objects.requireNonNull;

import dev.holdfast.sagas.axon.ByOperation;
import dev.holdfast.server.log.ProcessorBatch;
import dev.holdfast.server.support.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.modelling.saga.AssociationValue;
import org.axonframework.modelling.saga.AssociationValues;
import org.axonframework.modelling.saga.repository.SagaStore;
import org.axonframework.serialization.SerializedObject;
import org.axonframework.serialization.Serializer;
import org.axonframework.serialization.SimpleSerializedObject;
import org.jspecify.annotations.Nullable;

/**
 * Stores sagas as Axon's JDBC store does, but with one query for a batch of events and one statement for all that it changes,
 * where that takes several for each event. Nothing is kept between batches. A saga's associations are those that it starts with.
 */
record BatchedSagaStore(Sql sql, Serializer serializer) implements SagaStore<Object> {
    private record Row(String id, AssociationValue association, SerializedObject<byte[]> state) {}

    private record Change(String id, @Nullable Row row) {}

    private record Loaded<S>(Set<AssociationValue> associationValues, S saga) implements Entry<S> {}

    private record Stored(Map<String, Row> byId, Map<AssociationValue, Set<String>> byAssociation) {}

    @Override
    public Set<String> findSagas(Class<?> type, AssociationValue association) {
        return stored().byAssociation().getOrDefault(association, Set.of());
    }

    @Override
    public <S> Entry<S> loadSaga(Class<S> type, String id) {
        Row row = requireNonNull(stored().byId().get(id));
        return new Loaded<>(Set.of(row.association()), type.cast(serializer.deserialize(row.state())));
    }

    @Override
    public void insertSaga(Class<?> type, String id, Object saga, Set<AssociationValue> associations) {
        change(id, new Row(id, associations.iterator().next(), serializer.serialize(saga, byte[].class)));
    }

    @Override
    public void updateSaga(Class<?> type, String id, Object saga, AssociationValues associations) {
        byte[] state = serializer.serialize(saga, byte[].class).getData();
        if (!Arrays.equals(
                state, requireNonNull(stored().byId().get(id)).state().getData())) {
            sql.update("update sagas set state = ? where saga_id = ?", state, id);
        }
    }

    @Override
    public void deleteSaga(Class<?> type, String id, Set<AssociationValue> associations) {
        change(id, null);
    }

    private Stored stored() {
        return ProcessorBatch.keep("stored-sagas", batch -> read());
    }

    private Stored read() {
        String[] operations = ProcessorBatch.messages().stream()
                .flatMap(message -> ByOperation.of((EventMessage<?>) message).stream())
                .distinct()
                .toArray(String[]::new);
        List<Row> rows = sql.query(
                "select saga_id, association_key, association_value, state, s.saga_type, revision"
                        + " from saga_associations join sagas s using (saga_id) where association_value = "
                        + Sql.ANY_TEXT,
                row -> new Row(
                        row.getString(1),
                        new AssociationValue(row.getString(2), row.getString(3)),
                        new SimpleSerializedObject<>(
                                row.getBytes(4), byte[].class, row.getString(5), row.getString(6))),
                (Object) operations);
        return new Stored(
                rows.stream().collect(Collectors.toMap(Row::id, row -> row)),
                rows.stream()
                        .collect(Collectors.groupingBy(
                                Row::association, Collectors.mapping(Row::id, Collectors.toSet()))));
    }

    private void change(String id, @Nullable Row row) {
        ProcessorBatch.beforeCommit("changed-sagas", new Change(id, row), this::write);
    }

    private void write(List<Change> changes) {
        List<Row> added = changes.stream()
                .flatMap(change -> Stream.ofNullable(change.row()))
                .toList();
        sql.update(
                """
                with new (id, type, revision, state, key, value) as (
                    select * from unnest(?::text[], ?::text[], ?::text[], ?::bytea[], ?::text[], ?::text[])),
                started as (insert into sagas select id, type, revision, state from new),
                ended as (delete from sagas where saga_id = %s returning saga_id),
                dissociated as (delete from saga_associations where saga_id = any(array(select saga_id from ended)))
                insert into saga_associations (association_key, association_value, saga_id, saga_type) select key, value, id, type from new""".formatted(Sql.ANY_TEXT),
                added.stream().map(Row::id).toArray(String[]::new),
                added.stream().map(row -> row.state().getType().getName()).toArray(String[]::new),
                added.stream().map(row -> row.state().getType().getRevision()).toArray(String[]::new),
                added.stream().map(row -> row.state().getData()).toArray(byte[][]::new),
                added.stream().map(row -> row.association().getKey()).toArray(String[]::new),
                added.stream().map(row -> row.association().getValue()).toArray(String[]::new),
                changes.stream()
                        .filter(change -> change.row() == null)
                        .map(Change::id)
                        .toArray(String[]::new));
    }
}
