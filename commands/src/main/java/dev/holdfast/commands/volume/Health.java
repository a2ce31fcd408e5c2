package dev.holdfast.commands.volume;

/** How safe a volume's data is. Events record it for the replicas alone, and answers also count whether the nodes can be reached. */
public enum Health {
    /** The volume is still being created. In a past state, also: the control plane was away. */
    UNKNOWN,
    /** As many replicas as were asked for are in sync and alike. */
    HEALTHY,
    /** The volume is usable, but short of replicas or resynchronising them, or a node that it uses is unreachable. */
    DEGRADED,
    /** No in-sync replica can be used. */
    FAULTED
}
