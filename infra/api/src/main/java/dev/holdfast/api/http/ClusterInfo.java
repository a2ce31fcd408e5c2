package dev.holdfast.api.http;

import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.value.NodeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's members and votes, on record and as they run.
 *
 * @param version the lowest that a member runs, or the server's while there is none
 * @param ring absent unless Holdfast keeps a corosync ring
 */
public record ClusterInfo(
        ClusterId id,
        long revision,
        String version,
        String serverVersion,
        InstallationState state,
        List<MemberInfo> members,
        int expectedVotes,
        int quorum,
        boolean twoNode,
        boolean quorate,
        int failuresTolerated,
        List<DriftInfo> drift,
        @Nullable RingInfo ring) {
    /**
     * A member.
     *
     * @param online whether its agent is reachable or, if it has a seat, whether it is in the ring's largest partition
     * @param running what its own corosync says
     * @param waitingOn why it has no seat yet
     */
    public record MemberInfo(
            NodeId nodeId,
            NodeName name,
            NodeState state,
            boolean voter,
            boolean online,
            @Nullable Integer ringId,
            @Nullable RunningRingInfo running,
            @Nullable String waitingOn) {}

    public record RunningRingInfo(long configVersion, int expectedVotes, int votesPresent, boolean quorate) {}

    /** {@code ghosts} names the voters that are no members. */
    public record RingInfo(String name, long configVersion, List<String> ghosts) {}

    /** {@code kind} is {@code ghost}, {@code unreported}, {@code unreadable}, {@code file}, {@code stopped}, {@code running} or {@code pacemaker}. */
    public record DriftInfo(String node, String kind, String detail) {}
}
