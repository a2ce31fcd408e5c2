package dev.holdfast.commands.volume;

import java.time.Instant;

/** One cause of a volume's not being healthy, or of its needing an operator. {@code detail} also names the way out. */
public record VolumeCondition(Code code, String detail, Instant since) {
    /** The kind of cause. */
    public enum Code {
        CREATING,
        FAULTED,
        /** Only in a past state. */
        CONTROL_PLANE_AWAY,
        IO_HELD,
        ATTACHED_NODE_UNREACHABLE,
        REPLICA_NODE_UNREACHABLE,
        REPLICA_FAILED,
        REPLICA_MISSING,
        SCHEDULE_REFUSED,
        REBUILDING,
        RESYNCING,
        DATA_IN_DISPUTE,
        DAMAGE_SUSPECTED
    }
}
