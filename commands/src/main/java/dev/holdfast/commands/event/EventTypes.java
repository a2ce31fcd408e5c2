package dev.holdfast.commands.event;

import dev.holdfast.commands.value.TypeNames;
import java.util.Map;

/** The one registry of event types. */
public final class EventTypes {
    private static final Map<String, Class<? extends Event>> BY_NAME = TypeNames.of(Event.class);

    private EventTypes() {}

    public static Map<String, Class<? extends Event>> all() {
        return BY_NAME;
    }

    /** The type as the API and Kafka give it, such as {@code dev.holdfast.rebuild.compensated.v1}. */
    public static String publicName(String name, int revision) {
        return "dev.holdfast." + name + ".v" + revision;
    }

    /** Whether the event raises the revision in its aggregate's {@code ETag}. Plumbing and bookkeeping do not. */
    public static boolean raisesRevision(Event event) {
        return !(event instanceof OperationEvent)
                && !TypeNames.named(event.getClass()).value().startsWith("internal.");
    }
}
