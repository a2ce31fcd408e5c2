package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** An operation. A rebuild is identified by its operation. */
public record OperationId(String value) implements Text {
    public OperationId {
        value = Ids.check("op", value);
    }

    public static OperationId next(Ids ids) {
        return new OperationId(ids.next("op"));
    }

    @Override
    public String toString() {
        return value;
    }
}
