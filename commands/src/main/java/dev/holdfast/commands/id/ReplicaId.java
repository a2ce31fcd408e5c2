package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** One copy of a volume. A rebuild always makes a new one. */
public record ReplicaId(String value) implements Text {
    public ReplicaId {
        value = Ids.check("rep", value);
    }

    public static ReplicaId next(Ids ids) {
        return new ReplicaId(ids.next("rep"));
    }

    @Override
    public String toString() {
        return value;
    }
}
