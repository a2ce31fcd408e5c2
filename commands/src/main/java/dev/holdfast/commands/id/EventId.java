package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** An event, the same in the audit trail and on Kafka. */
public record EventId(String value) implements Text {
    public EventId {
        value = Ids.check("evt", value);
    }

    public static EventId next(Ids ids) {
        return new EventId(ids.next("evt"));
    }

    @Override
    public String toString() {
        return value;
    }
}
