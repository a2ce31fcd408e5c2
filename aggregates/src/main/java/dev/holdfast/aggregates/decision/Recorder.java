package dev.holdfast.aggregates.decision;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.EventId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the events of one decision, giving each an ID. */
public final class Recorder {
    private final Request request;
    private final List<Recorded> recorded = new ArrayList<>();

    Recorder(Request request) {
        this.request = request;
    }

    public Request request() {
        return request;
    }

    public Recorded add(@Nullable String subject, Event event) {
        return add(subject, request.origin(), event);
    }

    public Recorded add(@Nullable String subject, Origin origin, Event event) {
        Recorded next = new Recorded(EventId.next(request.ids()), subject, origin, event);
        recorded.add(next);
        return next;
    }

    List<Recorded> recorded() {
        return List.copyOf(recorded);
    }
}
