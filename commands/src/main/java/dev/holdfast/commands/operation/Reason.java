package dev.holdfast.commands.operation;

import dev.holdfast.commands.id.EventId;
import org.jspecify.annotations.Nullable;

/** Why an operation did not succeed. {@code eventId} names the event that overtook or stopped it, if one did. */
public record Reason(Code code, String detail, @Nullable EventId eventId) {
    /** The kind of reason. */
    public enum Code {
        /** Another change made the work stale. */
        OVERTAKEN,
        CANCELLED,
        /** A node would not reserve the space or the slot. */
        NO_ROOM,
        /** A node did not answer in time. */
        TIMED_OUT,
        /** A node answered that it could not do its part. */
        ORDER_FAILED,
        /** No in-sync replica could be used. */
        VOLUME_FAULTED,
        /** The frontend died or hung, or no engine would start. */
        ATTACHMENT_LOST,
        /** Too few voters were up for the change. */
        NO_QUORUM,
        /** A node or a volume was not healthy in time after a node's upgrade. */
        GATE_FAILED,
        /** No replica is known to hold the right bytes of the snapshot that was to be read. */
        SOURCE_DAMAGED,
        /** What a new volume was to be filled from could not be read. */
        SOURCE_LOST,
        /** A backup target was absent, full or damaged, refused its credentials, or lacked the backup. */
        TARGET_FAILED
    }
}
