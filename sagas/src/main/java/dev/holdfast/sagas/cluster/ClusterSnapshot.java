package dev.holdfast.sagas.cluster;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.sagas.planning.ClusterView;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the sagas of nodes and of the cluster know. It may lag behind the log, so whatever they decide from it is only
 * a proposal to an aggregate.
 *
 * @param listeningSince since when the server has been able to hear agents; absent until silence means something
 * @param volumes every volume, if anything runs that needs them
 * @param owed the volumes that have an open order for each node that is on its way out, or has gone
 * @param untidyTargets during an uninstall, the backup targets that are yet to be cleaned up
 * @param stepSince when the step of each of the cluster's operations began
 */
public record ClusterSnapshot(
        ClusterState state,
        ClusterView view,
        @Nullable Instant listeningSince,
        List<NodeStatus> nodes,
        List<VolumeStatus> volumes,
        List<Owed> owed,
        List<TargetName> untidyTargets,
        Map<OperationId, Instant> stepSince) {
    /** A node whose agent has called at least once. {@code report} is absent while it is unreachable. */
    public record NodeStatus(
            NodeRef node,
            String version,
            boolean reachable,
            NodeStanding standing,
            @Nullable NodeReport report) {
        public Optional<RingReport> ring() {
            return Optional.ofNullable(report).map(NodeReport::ring);
        }

        public boolean runs(Version other) {
            return Version.of(version).filter(other::equals).isPresent();
        }
    }

    /**
     * A volume.
     *
     * @param changing whether its engine is being started, replaced or stopped
     * @param waitingOn why the planner holds a repair back
     */
    public record VolumeStatus(
            VolumeName name,
            VolumeState state,
            Epoch epoch,
            boolean changing,
            ClusterView.VolumeFacts facts,
            @Nullable String waitingOn) {
        public VolumeId id() {
            return facts.id();
        }

        public boolean exists() {
            return state != VolumeState.CREATING && state != VolumeState.DELETING;
        }

        public boolean hasReplicaOn(NodeRef node) {
            return facts.replicas().stream().anyMatch(replica -> replica.node().equals(node));
        }

        boolean runsOn(NodeRef node) {
            return node.equals(facts.attachedTo()) || node.equals(facts.repairHost());
        }
    }

    public record Owed(NodeRef node, VolumeId volumeId) {}

    public Optional<NodeStatus> status(NodeRef node) {
        return nodes.stream().filter(each -> each.node().equals(node)).findFirst();
    }

    /** What the node's agent reports of its corosync. */
    public Optional<RingReport> ringOf(NodeRef node) {
        return status(node).flatMap(NodeStatus::ring);
    }

    public Stream<NodeStatus> voters() {
        return nodes.stream().filter(each -> state.votes(each.node().id()));
    }

    public boolean isReachable(NodeRef node) {
        return status(node).filter(NodeStatus::reachable).isPresent();
    }

    /** Unreachable, and not just because the server has only now started to listen. */
    public boolean isGone(NodeRef node) {
        return listeningSince != null && !isReachable(node);
    }

    public List<NodeId> reachable() {
        return nodes.stream()
                .filter(NodeStatus::reachable)
                .map(each -> each.node().id())
                .toList();
    }

    /** The members that are reachable and, if they have a seat, in the ring's largest partition. */
    public List<NodeId> up() {
        Ring ring = state.ring();
        if (ring == null) {
            return reachable();
        }
        List<Integer> partition = partition();
        return reachable().stream()
                .filter(node -> ring.config()
                        .seatOf(node)
                        .map(seat -> partition.contains(seat.ringId()))
                        .orElse(true))
                .toList();
    }

    /** The ring IDs in the largest partition that a voter sees. */
    public List<Integer> partition() {
        return voters().flatMap(each -> each.ring().map(RingReport::running).stream())
                .map(RingReport.Running::online)
                .max(Comparator.comparingInt(List::size))
                .orElse(List.of());
    }

    /** A deadline counts only the time in which the server could hear an answer. */
    public boolean isOverdue(ClusterOperation operation, Duration timeout) {
        Instant since = stepSince.get(operation.id());
        return since != null
                && listeningSince != null
                && Collections.max(List.of(since, listeningSince)).plus(timeout).isBefore(view.now());
    }

    public List<VolumeStatus> volumesOn(NodeRef node) {
        return volumes.stream()
                .filter(volume -> volume.hasReplicaOn(node) || volume.runsOn(node))
                .toList();
    }

    /** The drains, maintenances, removals and changes of the ring that are under way, in words. */
    public List<String> membershipChanges() {
        return Stream.concat(
                        state.membershipChanges().stream()
                                .map(operation -> TypeNames.spell(operation.kind()) + " " + operation.id()),
                        nodes.stream()
                                .filter(node -> node.standing().drain() != null)
                                .map(node -> "drain of " + node.node()))
                .toList();
    }
}
