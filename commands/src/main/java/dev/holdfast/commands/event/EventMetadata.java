package dev.holdfast.commands.event;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.Actor;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The keys under which a {@link Recorded} event's ID, subject and origin travel beside its payload, and are stored. */
public final class EventMetadata {
    public static final String OPERATION_ID = "operationId";

    /** In memory, a message carries the {@link Recorded} itself under this key. It is never stored. */
    public static final String WHOLE = "recorded";

    private static final String ID = "id";
    private static final String SUBJECT = "subject";
    private static final String ACTOR = "actor";
    private static final String INITIATED_BY = "initiatedBy";
    private static final String CAUSED_BY = "causedBy";

    private EventMetadata() {}

    public static Map<String, String> of(Recorded recorded) {
        Origin origin = recorded.origin();
        Map<String, String> entries = new TreeMap<>();
        entries.put(ID, recorded.id().value());
        entries.put(ACTOR, origin.actor().value());
        entries.put(INITIATED_BY, origin.initiatedBy().value());
        Optional.ofNullable(recorded.subject()).ifPresent(subject -> entries.put(SUBJECT, subject));
        Optional.ofNullable(origin.operationId()).ifPresent(id -> entries.put(OPERATION_ID, id.value()));
        Optional.ofNullable(origin.causedBy()).ifPresent(id -> entries.put(CAUSED_BY, id.value()));
        return entries;
    }

    public static Recorded read(Event event, Map<String, ?> entries) {
        Origin origin = new Origin(
                text(entries, ACTOR).map(Actor::new).orElseThrow(),
                text(entries, INITIATED_BY).map(Actor::new).orElseThrow(),
                text(entries, OPERATION_ID).map(OperationId::new).orElse(null),
                text(entries, CAUSED_BY).map(EventId::new).orElse(null));
        return new Recorded(
                text(entries, ID).map(EventId::new).orElseThrow(),
                text(entries, SUBJECT).orElse(null),
                origin,
                event);
    }

    public static Recorded whole(Map<String, ?> carried) {
        return (Recorded) requireNonNull(carried.get(WHOLE));
    }

    private static Optional<String> text(Map<String, ?> entries, String key) {
        return Optional.ofNullable(entries.get(key)).map(Object::toString);
    }
}
