package dev.holdfast.server.log;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.RequestEvent;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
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
        TypeName type = TypeNames.named(event.getClass());
        sql.update(
                "insert into events (id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata)"
                        + " values (?, ?, ?, 0, ?, ?, ?, ?, ?)",
                id,
                TypeNames.spell(AggregateType.REQUEST),
                "request:" + id,
                Instant.now().truncatedTo(ChronoUnit.MILLIS).atOffset(ZoneOffset.UTC),
                type.value(),
                Integer.toString(type.revision()),
                Json.write(event),
                Json.write(EventMetadata.of(recorded)));
    }

    /** For after the commit. */
    public void wake() {
        sequencer.wake();
    }
}
