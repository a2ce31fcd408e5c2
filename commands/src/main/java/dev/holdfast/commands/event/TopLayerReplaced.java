package dev.holdfast.commands.event;

import dev.holdfast.commands.id.OperationId;

/** Every in-sync replica has prepared a new top layer for the operation {@code revertId}, and the volume goes on from that. */
public interface TopLayerReplaced {
    OperationId revertId();
}
