package dev.holdfast.server.log;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.RequestEvent;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Text;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Appends the events that no aggregate decides. */
@Singleton
public final class RequestLog {
    private final Sql sql;
    private final Sequencer sequencer;
    private final Ids ids;

    RequestLog(Sql sql, Sequencer sequencer, Ids ids) {
        this.sql = sql;
        this.sequencer = sequencer;
        this.ids = ids;
    }

    /** In the caller's transaction, if there is one. */
    public void append(Actor caller, @Nullable Text subject, RequestEvent event) {
        EventId id = EventId.next(ids);
        Recorded recorded = new Recorded(id, subject == null ? null : subject.value(), Origin.of(caller), event);
        StoredEvent row = StoredEvent.of(AggregateType.REQUEST, "request:" + id, 0, recorded);
        sql.update(
                "insert into events (id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata)"
                        + " values (?, ?, ?, 0, ?, ?, ?, ?, ?)",
                row.id(),
                row.aggregateType(),
                row.aggregateId(),
                row.time().atOffset(ZoneOffset.UTC),
                row.type(),
                row.revision(),
                row.payload(),
                row.metadata());
    }

    /** For after the commit. */
    public void wake() {
        sequencer.wake();
    }
}
