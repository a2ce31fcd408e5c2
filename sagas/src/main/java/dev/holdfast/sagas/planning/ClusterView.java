package dev.holdfast.sagas.planning;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.volume.RejoinView;
import dev.holdfast.projections.volume.RepairsView.Setback;
import dev.holdfast.projections.volume.ScrubsView;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What placement and the repair planner know. It may lag behind the log, so whatever is decided from it is only a
 * proposal to an aggregate.
 *
 * @param volumes those that may need something done
 */
public record ClusterView(Instant now, Settings settings, List<NodeFacts> nodes, List<VolumeFacts> volumes) {

    /** {@code awaySince} is absent while the node is reachable. An agent of 0.3.0 has no {@code scrubs}. */
    public record NodeFacts(
            NodeRef node,
            @Nullable Tag zone,
            List<Tag> tags,
            @Nullable Instant awaySince,
            List<DiskFacts> disks,
            int rebuilds,
            Intake intake,
            boolean scrubs) {}

    /** Whether a node is to have more replicas, or fewer. */
    public enum Intake {
        /** It takes the place of a node that is leaving. */
        PREFERRED,
        OPEN,
        CORDONED,
        /** It takes no replica, and its own are not replaced, however long it is away. */
        MAINTENANCE,
        /** Its replicas are to be built elsewhere. */
        DRAINING
    }

    /** {@code usage} is absent until the node's agent has reported it. */
    public record DiskFacts(
            DiskId id, Size capacity, Size reserved, Inventory.@Nullable DiskUsage usage, VolumeKind kind) {}

    /**
     * A volume.
     *
     * @param needed what one more replica needs, with the snapshots
     * @param busy whether an operation runs that a repair has to wait for
     * @param repairHost the node that runs the engine of a detached volume's repair
     * @param disturbedAt when it was last detached, or a repair last came to nothing
     */
    public record VolumeFacts(
            VolumeId id,
            VolumeSpec spec,
            Size needed,
            Health health,
            boolean busy,
            @Nullable NodeRef attachedTo,
            @Nullable NodeRef repairHost,
            List<ReplicaFacts> replicas,
            List<RejoinView> rejoins,
            @Nullable Instant disturbedAt,
            @Nullable Setback setback,
            ScrubsView scrubs) {
        List<ReplicaFacts> in(ReplicaState state) {
            return replicas.stream().filter(replica -> replica.state() == state).toList();
        }

        public List<NodeRef> inSyncNodes() {
            return in(ReplicaState.IN_SYNC).stream().map(ReplicaFacts::node).toList();
        }

        int missing() {
            return spec.replicaCount() - in(ReplicaState.IN_SYNC).size();
        }
    }

    /** {@code since} is when it entered its state. */
    public record ReplicaFacts(ReplicaId id, NodeRef node, ReplicaState state, boolean resyncing, Instant since) {}

    /** As it would be if there were no other node. */
    public ClusterView only(NodeRef node) {
        return new ClusterView(now, settings, find(node).stream().toList(), volumes);
    }

    Optional<Instant> awaySince(NodeRef node) {
        return find(node).map(NodeFacts::awaySince);
    }

    /** How many of the other nodes are in the node's zone. A node without a zone is one of its own. */
    long zoneMates(NodeRef node, List<NodeRef> others) {
        return find(node).map(zoneMatesAmong(others)::applyAsLong).orElse(0L);
    }

    /** The same for many nodes, with the others looked up once. */
    ToLongFunction<NodeFacts> zoneMatesAmong(List<NodeRef> others) {
        List<NodeFacts> zoned = others.stream()
                .flatMap(other -> find(other).stream())
                .filter(other -> other.zone() != null)
                .toList();
        return node -> zoned.isEmpty()
                ? 0
                : zoned.stream()
                        .filter(other -> !other.node().equals(node.node()) && Objects.equals(other.zone(), node.zone()))
                        .count();
    }

    Optional<NodeFacts> find(NodeRef node) {
        return nodes.stream().filter(each -> each.node().id().equals(node.id())).findFirst();
    }

    /** As it would be if the node were draining and no rebuild had to wait for a slot. */
    public ClusterView draining(NodeRef leaver, @Nullable NodeRef successor) {
        List<NodeFacts> changed = nodes.stream()
                .map(each -> new NodeFacts(
                        each.node(),
                        each.zone(),
                        each.tags(),
                        each.awaySince(),
                        each.disks(),
                        Integer.MIN_VALUE,
                        each.node().equals(leaver)
                                ? Intake.DRAINING
                                : each.node().equals(successor) ? Intake.PREFERRED : each.intake(),
                        each.scrubs()))
                .toList();
        return new ClusterView(now, settings, changed, volumes);
    }

    boolean scrubs(NodeRef node) {
        return find(node).filter(NodeFacts::scrubs).isPresent();
    }

    boolean isDraining(NodeRef node) {
        return find(node).filter(each -> each.intake() == Intake.DRAINING).isPresent();
    }

    boolean isInMaintenance(NodeRef node) {
        return find(node).filter(each -> each.intake() == Intake.MAINTENANCE).isPresent();
    }

    boolean isAway(NodeRef node) {
        return awaySince(node).isPresent();
    }

    boolean isLongAway(NodeRef node) {
        return !isInMaintenance(node)
                && awaySince(node).filter(this::isLongPast).isPresent();
    }

    /** Whether a failed replica has had its time to come back. */
    boolean isLongFailed(ReplicaFacts replica) {
        return !isInMaintenance(replica.node()) && isLongPast(replica.since());
    }

    boolean isLongPast(Instant moment) {
        return !now.isBefore(moment.plusSeconds(settings.replenishAfterSeconds()));
    }
}
