package dev.holdfast.aggregates.volume.state;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Placement;
import org.jspecify.annotations.Nullable;

/** One copy of a volume, and how far it can be trusted. {@code lastInSync} is the epoch in which it left the in-sync set, if it has. */
public record Replica(
        Placement placement, Standing standing, @Nullable Epoch lastInSync) {
    /** How far a replica can be trusted. */
    public enum Standing {
        CREATING,
        REBUILDING,
        /** It has every write that was acknowledged and flushed. */
        IN_SYNC,
        /** It is in sync too, but may differ from the source in blocks that were never flushed. */
        DIVERGED,
        FAILED,
        /** Its removal was asked for, and waits until no engine holds it. */
        LEAVING,
        DISCARDED
    }

    public ReplicaId id() {
        return placement.replicaId();
    }

    public NodeRef node() {
        return placement.node();
    }

    public boolean isInSync() {
        return standing == Standing.IN_SYNC || standing == Standing.DIVERGED;
    }
}
