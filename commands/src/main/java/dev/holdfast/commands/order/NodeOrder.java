package dev.holdfast.commands.order;

import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.Version;

/**
 * What the control plane tells a node to do about the node as a whole. Like an {@link Order}, it is delivered again
 * until it is answered, so each is idempotent. A node has at most one open order of each of the two families.
 */
public sealed interface NodeOrder {
    /** About corosync and Pacemaker. One with a lower {@code configVersion} than the node has acted on changes nothing. */
    sealed interface OnRing extends NodeOrder {
        RingConfig config();
    }

    /** About the release that the node runs. None of these touches a replica's data. */
    sealed interface OnRelease extends NodeOrder {
        Version version();
    }

    /**
     * Changes nothing. Fails unless the node could take part in this ring: its file is readable, and is absent, the
     * distribution's sample or this ring's. Answered with {@link NodeOutcome.RingSeen}.
     */
    @TypeName("check-ring")
    record CheckRing(@Override RingConfig config) implements OnRing {}

    /** Stops Pacemaker, which moves its resources away. The node keeps its vote. */
    @TypeName("stand-down")
    record StandDown(@Override RingConfig config) implements OnRing {}

    /** Writes the file, and reloads nothing: a reload is ring-wide, so every file has to be ready first. */
    @TypeName("write-ring")
    record WriteRing(@Override RingConfig config) implements OnRing {}

    /**
     * Writes the file and the key, starts or reloads corosync, and is done once the running ring has this
     * configuration. With {@code purge}, Pacemaker also runs, and lists no node that lacks a seat.
     */
    @TypeName("run-ring")
    record RunRing(@Override RingConfig config, boolean purge) implements OnRing {}

    /**
     * Like {@link RunRing}, for a new voter, and done once it is in one partition with another. The only voter of a
     * configuration has nobody to wait for, and is the only one that may make up a key.
     */
    @TypeName("join-ring")
    record JoinRing(@Override RingConfig config) implements OnRing {}

    /** Stops Pacemaker and corosync, and wipes the file and the key, if they are this ring's. */
    @TypeName("leave-ring")
    record LeaveRing(@Override RingConfig config) implements OnRing {}

    /** Changes nothing. Fails unless the release is installed and whole, and its storage daemon runs. */
    @TypeName("check-release")
    record CheckRelease(@Override Version version) implements OnRelease {}

    /**
     * Runs the release on trial: the node goes back to the last one if its agent ends. Answered with {@link
     * NodeOutcome.Switched} by the release's own agent.
     */
    @TypeName("switch-release")
    record SwitchRelease(@Override Version version) implements OnRelease {}

    /** Stops the replica servers of other releases, and ends the trial. */
    @TypeName("settle-release")
    record SettleRelease(@Override Version version) implements OnRelease {}
}
