package dev.holdfast.commands.order;

import dev.holdfast.commands.id.ReplicaId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Something wrong with one replica.
 *
 * @param droppedAt when it failed, if the engine has gone on without it by itself. It may then lack acknowledged writes.
 */
public record Fault(
        ReplicaId replicaId,
        Cause cause,
        String detail,
        @Nullable Instant droppedAt) {
    public Fault(ReplicaId replicaId, Cause cause, String detail) {
        this(replicaId, cause, detail, null);
    }

    public Fault dropped(Instant time) {
        return new Fault(replicaId, cause, detail, time);
    }

    public Fault undated() {
        return new Fault(replicaId, cause, detail);
    }

    /** The kind of fault. */
    public enum Cause {
        /** It does not answer, or no longer serves its export. */
        UNREACHABLE,
        /** A read, write or flush failed, so it may lack data even if a retry passed. */
        IO_ERROR
    }
}
