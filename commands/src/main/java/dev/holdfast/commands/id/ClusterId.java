package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** A cluster. It is chosen at the founding and never changes. */
public record ClusterId(String value) implements Text {
    public ClusterId {
        value = Ids.check("cl", value);
    }

    public static ClusterId next(Ids ids) {
        return new ClusterId(ids.next("cl"));
    }

    @Override
    public String toString() {
        return value;
    }
}
