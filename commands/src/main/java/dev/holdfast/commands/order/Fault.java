package dev.holdfast.commands.order;

import dev.holdfast.commands.id.ReplicaId;

/** Something wrong with one replica. */
public record Fault(ReplicaId replicaId, Cause cause, String detail) {
    /** The kind of fault. */
    public enum Cause {
        /** It does not answer, or no longer serves its export. */
        UNREACHABLE,
        /** A read, write or flush failed, so it may lack data even if a retry passed. */
        IO_ERROR
    }
}
