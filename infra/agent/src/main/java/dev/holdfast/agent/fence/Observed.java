package dev.holdfast.agent.fence;

import dev.holdfast.commands.value.Epoch;
import org.jspecify.annotations.Nullable;

/**
 * What the node sees, at the moment of acting, of the replica or attachment that an order names.
 *
 * @param stamp the replica's, or null if its directory is absent
 * @param replicaOpen whether the running replica server holds the replica open, and so still has every write that it took
 * @param exportEpoch the epoch whose name the replica is served under, if it is served
 * @param engineEpoch the epoch of the attachment's newest engine, if that is alive
 * @param frontendLost whether the attachment served a client, was not parked, and lacks its frontend
 */
public record Observed(
        @Nullable ReplicaStamp stamp,
        boolean replicaOpen,
        @Nullable Epoch exportEpoch,
        @Nullable Epoch engineEpoch,
        boolean frontendLost) {
    public static final Observed NOTHING = new Observed(null, false, null, null, false);

    public static Observed replica(@Nullable ReplicaStamp stamp, boolean open, @Nullable Epoch exportEpoch) {
        return new Observed(stamp, open, exportEpoch, null, false);
    }

    public static Observed attachment(@Nullable Epoch engineEpoch, boolean frontendLost) {
        return new Observed(null, false, null, engineEpoch, frontendLost);
    }
}
