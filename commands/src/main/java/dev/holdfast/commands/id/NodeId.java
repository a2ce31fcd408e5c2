package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** One incarnation of a node. A node that returns with an empty disk gets a new one. */
public record NodeId(String value) implements Text {
    public NodeId {
        value = Ids.check("node", value);
    }

    public static NodeId next(Ids ids) {
        return new NodeId(ids.next("node"));
    }

    @Override
    public String toString() {
        return value;
    }
}
