package dev.holdfast.commands.value;

import dev.holdfast.commands.id.NodeId;

/** A node's identity, with its name beside it so that an event reads well on its own. */
public record NodeRef(NodeId id, NodeName name) {
    @Override
    public String toString() {
        return name.value();
    }
}
