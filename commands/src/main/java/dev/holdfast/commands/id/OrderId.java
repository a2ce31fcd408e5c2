package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** An order to a node agent. */
public record OrderId(String value) implements Text {
    public OrderId {
        value = Ids.check("ord", value);
    }

    public static OrderId next(Ids ids) {
        return new OrderId(ids.next("ord"));
    }

    @Override
    public String toString() {
        return value;
    }
}
