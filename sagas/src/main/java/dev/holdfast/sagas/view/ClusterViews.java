package dev.holdfast.sagas.view;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.volume.state.Reservations;
import dev.holdfast.commands.event.EngineEvent.RepairHosted;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.volume.RepairsView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.planning.ClusterView;
import dev.holdfast.sagas.planning.ClusterView.DiskFacts;
import dev.holdfast.sagas.planning.ClusterView.NodeFacts;
import dev.holdfast.sagas.planning.ClusterView.ReplicaFacts;
import dev.holdfast.sagas.planning.ClusterView.VolumeFacts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the stored views into what the planner takes. */
public final class ClusterViews {
    private ClusterViews() {}

    public static ClusterView of(
            Instant now,
            ClusterSummary cluster,
            List<NodeView> nodes,
            List<VolumeView> volumes,
            BiFunction<NodeId, DiskId, Optional<Inventory.DiskUsage>> usage) {
        // A rebuild that has just started has yet to reserve its slot, and one that has just ended to release it.
        Map<NodeId, Long> running = volumes.stream()
                .flatMap(volume -> volume.repairs().running().stream())
                .collect(Collectors.groupingBy(RepairsView.Repair::nodeId, Collectors.counting()));
        return new ClusterView(
                now,
                cluster.settings(),
                nodes.stream()
                        .map(node -> facts(
                                node,
                                running.getOrDefault(node.node().id(), 0L).intValue(),
                                intakeOf(node, cluster.state()),
                                usage))
                        .toList(),
                volumes.stream()
                        .filter(volume ->
                                volume.state() != VolumeState.CREATING && volume.state() != VolumeState.DELETING)
                        .map(ClusterViews::facts)
                        .toList());
    }

    /** What a new volume is placed on. With {@code only}, there is no other node. */
    public static ClusterView forNewVolume(
            Instant now,
            ClusterSummary cluster,
            List<NodeView> nodes,
            @Nullable NodeRef only,
            BiFunction<NodeId, DiskId, Optional<Inventory.DiskUsage>> usage) {
        cluster.state().installation().requireActive();
        ClusterView view = of(now, cluster, nodes, List.of(), usage);
        return only == null ? view : view.only(only);
    }

    private static NodeFacts facts(
            NodeView node,
            int running,
            ClusterView.Intake intake,
            BiFunction<NodeId, DiskId, Optional<Inventory.DiskUsage>> usage) {
        List<DiskFacts> disks = node.description().disks().stream()
                .map(disk -> new DiskFacts(
                        disk.id(),
                        disk.capacityBytes(),
                        node.reservedOn(disk.id()),
                        usage.apply(node.node().id(), disk.id()).orElse(null),
                        disk.kind()))
                .toList();
        return new NodeFacts(
                node.node(),
                node.zone(),
                node.description().tags(),
                node.awaySince(),
                disks,
                Math.max(node.rebuilds(), running),
                intake,
                hasEngine(node));
    }

    public static boolean hasEngine(NodeView node) {
        return Version.of(node.description().version())
                .filter(version -> version.compareTo(Upgrade.FIRST_WITH_ENGINE) < 0)
                .isEmpty();
    }

    public static ClusterView.Intake intakeOf(NodeView node, ClusterState cluster) {
        Optional<ClusterOperation> removal = cluster.removalOf(node.node().id());
        if (node.standing().drain() != null || removal.isPresent()) {
            return ClusterView.Intake.DRAINING;
        } else if (cluster.keepsReplicasOf(node.node().id())) {
            return ClusterView.Intake.MAINTENANCE;
        } else if (node.standing().cordoned()) {
            return ClusterView.Intake.CORDONED;
        }
        boolean successor = cluster.works().stream()
                .flatMap(operation -> Stream.ofNullable(operation.request().removal()))
                .anyMatch(other -> node.node().equals(other.successor()));
        boolean newer = cluster.latestUpgrade()
                .filter(upgrade -> upgrade.goesForward()
                        && !upgrade.inPlace()
                        && !cluster.pendingIn(upgrade).contains(node.node()))
                .isPresent();
        return successor || newer ? ClusterView.Intake.PREFERRED : ClusterView.Intake.OPEN;
    }

    public static Set<NodeRef> reachable(List<NodeView> nodes) {
        return nodes.stream().filter(NodeView::reachable).map(NodeView::node).collect(Collectors.toSet());
    }

    static VolumeFacts facts(VolumeView volume) {
        RepairsView repairs = volume.repairs();

        VolumeView.AttachmentView attachment = volume.attachment();
        return new VolumeFacts(
                volume.id(),
                volume.spec(),
                Reservations.estimate(volume.spec(), volume.layout()),
                volume.health(),
                volume.holdsUpRepairs(),
                attachment == null ? null : attachment.node(),
                Optional.ofNullable(repairs.host()).map(RepairHosted::node).orElse(null),
                volume.replicas().stream()
                        .map(replica -> new ReplicaFacts(
                                replica.id(),
                                replica.placement().node(),
                                replica.state(),
                                replica.resyncing(),
                                replica.since()))
                        .toList(),
                volume.rejoins(),
                repairs.disturbedAt(),
                repairs.setback(),
                volume.scrubs());
    }
}
