package dev.holdfast.server.runtime.saga;

import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.sagas.SagaState;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The events that sagas could not handle. */
@Singleton
public record ParkedEvents(Sql sql, Documents documents) {
    record Parked(EventId eventId, @Nullable SagaState run) {}

    /** The error of each parked operation. */
    public Map<OperationId, String> errors() {
        return sql
                .query(
                        "select operation_id, error from parked_events where operation_id is not null",
                        row -> Map.entry(new OperationId(row.getString(1)), row.getString(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (first, second) -> first));
    }

    void park(Recorded recorded, @Nullable SagaState run, String error) {
        sql.update(
                "insert into parked_events values (?, ?, ?, ?) on conflict (event_id) do update set run = coalesce(parked_events.run, excluded.run)",
                recorded.id(),
                recorded.origin().operationId(),
                run == null ? null : documents.write(run),
                error);
    }

    List<Parked> all() {
        return sql.query(
                "select event_id, run from parked_events join events on id = event_id order by position",
                row -> new Parked(
                        new EventId(row.getString(1)),
                        row.getString(2) == null ? null : documents.read(row.getString(2), SagaState.class)));
    }

    int release(EventId event) {
        return sql.update("delete from parked_events where event_id = ?", event);
    }
}
