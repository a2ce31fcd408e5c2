package dev.holdfast.sagas.membership;

import dev.holdfast.aggregates.cluster.operation.ClusterConflicts;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.ClusterSnapshot.VolumeStatus;
import dev.holdfast.sagas.planning.ClusterView;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a node's going down for a while would come to, as things stand. It is what a dry run shows, and what a maintenance waits for.
 *
 * @param except the volumes that may be unusable meanwhile
 */
public record Downtime(ClusterSnapshot cluster, NodeRef node, Collection<VolumeId> except) {
    /** What has to happen before the node can go down, in words, with what needs an operator first. */
    public List<String> obstacles() {
        List<VolumeStatus> volumes =
                volumes().filter(volume -> !except.contains(volume.id())).toList();
        return Stream.of(
                        volumes.stream()
                                .filter(volume -> node.equals(volume.facts().attachedTo()))
                                .map(volume -> DrainSaga.attached(volume, node)),
                        operations(),
                        sharers(),
                        quorum().stream(),
                        volumes.stream().flatMap(volume -> redundancy(volume).or(() -> work(volume)).stream()),
                        unheard())
                .flatMap(Function.identity())
                .toList();
    }

    /** The volumes that would have an in-sync replica less. */
    public List<VolumeStatus> degraded() {
        return volumes()
                .filter(volume -> volume.facts().inSyncNodes().contains(node))
                .toList();
    }

    /** The other nodes that the verdict rests on. */
    private List<NodeId> countedOn() {
        return cluster.state().outOfMaintenance(cluster.reachable()).stream()
                .filter(other -> !other.equals(node.id()))
                .toList();
    }

    private Stream<VolumeStatus> volumes() {
        return cluster.volumesOn(node).stream().filter(volume -> volume.state() != VolumeState.DELETING);
    }

    private Stream<String> operations() {
        ClusterState state = cluster.state();
        return Stream.concat(
                state.works().stream()
                        .filter(ClusterConflicts.blockersOf(OperationKind.MAINTENANCE, state))
                        .map(running -> "the " + TypeNames.spell(running.kind()) + " " + running.id() + " to end"),
                cluster.status(node).filter(status -> status.standing().drain() != null).stream()
                        .map(status -> "the drain of " + node + " to end, or to be cancelled"));
    }

    /** However many replicas a volume has, it does without one node at a time. An exception does not change that. */
    private Stream<String> sharers() {
        return cluster.state().members().stream()
                .filter(other -> !other.equals(node)
                        && cluster.state().maintenanceOf(other.id()).isPresent())
                .flatMap(other -> volumes()
                        .filter(volume -> volume.hasReplicaOn(other))
                        .limit(1)
                        .map(volume -> "the maintenance of " + other + " to end, as it also has a replica of "
                                + volume.name()));
    }

    /** Without a ring, nothing depends on a quorum. */
    private Optional<String> quorum() {
        ClusterState state = cluster.state();
        Quorum left =
                state.quorum(cluster.up().stream().filter(countedOn()::contains).toList());
        return state.ring() == null || !state.votes(node.id()) || left.quorate()
                ? Optional.empty()
                : Optional.of("more votes in the ring, which without " + node + " has " + left);
    }

    /**
     * A volume has to keep at least half of its replicas. That is a majority, except of two, where waiting would not help.
     * A replica that awaits a resync is no substitute for its source.
     */
    private Optional<String> redundancy(VolumeStatus volume) {
        ClusterView.VolumeFacts facts = volume.facts();
        int wanted = facts.spec().replicaCount();
        List<NodeId> countedOn = countedOn();
        long left = facts.replicas().stream()
                .filter(replica -> replica.state() == ReplicaState.IN_SYNC
                        && !replica.resyncing()
                        && countedOn.contains(replica.node().id()))
                .count();
        if (!facts.inSyncNodes().contains(node) || left * 2 >= wanted) {
            return Optional.empty();
        } else if (facts.spec().local()) {
            return Optional.of(volume.name() + " to be named as an exception, as it is a local volume of " + node);
        }
        return Optional.of(volume.name()
                + (wanted == 1
                        ? " to get a second replica, or to be named as an exception, as " + node + " has its only one"
                        : left == 0
                                ? " to be repaired, as " + node + " has its last usable replica"
                                : " to be repaired, as only " + left + " of its " + wanted
                                        + " replicas would be left"));
    }

    /** What ends by itself, and would have to begin again. */
    private Optional<String> work(VolumeStatus volume) {
        if (volume.state() == VolumeState.CREATING) {
            return Optional.of(volume.name() + " to be created");
        }
        boolean repairing = node.equals(volume.facts().repairHost())
                || volume.facts().replicas().stream()
                        .anyMatch(replica -> replica.node().equals(node) && replica.state() == ReplicaState.REBUILDING);
        return repairing ? Optional.of("the repair of " + volume.name() + " on " + node + " to end") : Optional.empty();
    }

    /** A server that has just started takes a node for reachable if it was so earlier. A report of its disks shows that it still is. */
    private Stream<String> unheard() {
        return cluster.view().nodes().stream()
                .filter(other -> cluster.listeningSince() == null
                        && other.awaySince() == null
                        && other.disks().stream().allMatch(disk -> disk.usage() == null))
                .map(other -> "the server to hear from " + other.node());
    }
}
