package dev.holdfast.agent.fence;

import dev.holdfast.commands.order.Outcome;
import org.jspecify.annotations.Nullable;

/** The fence's verdict on an order. */
public sealed interface FenceVerdict {
    /** The order is accepted. {@code next} must be on disk before anything else is done about it. */
    sealed interface Accepted extends FenceVerdict {
        VolumeRecord next();
    }

    /** Carry it out. For a create or an export, {@code stamp} is what the replica must be stamped with first. */
    record Proceed(@Override VolumeRecord next, @Nullable ReplicaStamp stamp) implements Accepted {}

    /** What the order asks for is there, or has happened. Start nothing, and answer as before. */
    record AlreadyDone(@Override VolumeRecord next) implements Accepted {}

    /** Change nothing, not even the epoch, and answer with {@code failure}. */
    record Refuse(Outcome.Failed failure) implements FenceVerdict {}
}
