package dev.holdfast.server.log.request;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.RequestEvent;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Text;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.EventRows;
import dev.holdfast.server.log.Sequencer;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Appends the events that no aggregate decides. */
@Singleton
public record RequestLog(EventLog log, Sequencer sequencer, Ids ids) {
    /** In the caller's transaction, if there is one. */
    public void append(Actor caller, @Nullable Text subject, RequestEvent event) {
        EventId id = EventId.next(ids);
        Recorded recorded = new Recorded(id, subject == null ? null : subject.value(), Origin.of(caller), event);
        log.insert(List.of(EventRows.of(AggregateType.REQUEST, "request:" + id, 0, recorded)));
    }

    /** For after the commit. */
    public void wake() {
        sequencer.wake();
    }
}
