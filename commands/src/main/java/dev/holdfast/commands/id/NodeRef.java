package dev.holdfast.commands.id;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;

/** A node's identity, with its name beside it so that an event reads well on its own. */
public record NodeRef(NodeId id, NodeName name) {
    @Override
    public String toString() {
        return name.value();
    }

    /** What its agent is told once it has been removed. */
    public Refusal removedRefusal() {
        return RefusalCode.NODE_REMOVED.because(
                name + " (" + id + ") was removed from this cluster.",
                "To add this machine again, start an agent on an empty data directory, with a join token.");
    }
}
