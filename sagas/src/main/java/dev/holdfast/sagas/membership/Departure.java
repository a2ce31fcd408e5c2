package dev.holdfast.sagas.membership;

import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.NodeCommand.CloseNode;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.planning.Placer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What taking a node out of service would come to, as things stand. It is what a dry run shows, and what a removal is refused by. */
public record Departure(ClusterSnapshot cluster, NodeRef node) {
    /** {@code to} is absent if no node can take the replica, and {@code obstacle} then says why. */
    public record Transfer(
            ClusterSnapshot.VolumeStatus volume,
            @Nullable NodeRef to,
            @Nullable String obstacle) {}

    /** Where the planner would build each in-sync replica, given time. */
    public List<Transfer> transfers(@Nullable NodeRef successor, Ids ids) {
        Placer placer = new Placer(cluster.view().draining(node, successor), ids);
        return holdings().stream()
                .map(volume -> {
                    try {
                        return new Transfer(
                                volume, placer.placeRebuild(volume.facts()).node(), null);
                    } catch (RefusedException e) {
                        return new Transfer(volume, null, e.refusal().detail());
                    }
                })
                .toList();
    }

    public List<ClusterSnapshot.VolumeStatus> holdings() {
        return cluster.volumes().stream()
                .filter(volume ->
                        volume.exists() && volume.facts().inSyncNodes().contains(node))
                .toList();
    }

    public List<ClusterSnapshot.VolumeStatus> attached() {
        return cluster.volumes().stream()
                .filter(volume -> node.equals(volume.facts().attachedTo()))
                .toList();
    }

    /** The volumes that a removal without a drain loses. */
    public List<ClusterSnapshot.VolumeStatus> lost() {
        return holdings().stream()
                .filter(volume -> VolumeRelease.endangers(cluster, volume, node))
                .toList();
    }

    /** Why a removal would be refused. One that drains waits for its volumes instead. */
    public List<Refusal> objections(boolean drain, Collection<VolumeId> lose, @Nullable NodeRef successor) {
        List<Refusal> objections = new ArrayList<>();
        List<ClusterSnapshot.VolumeStatus> unnamed =
                lost().stream().filter(volume -> !lose.contains(volume.id())).toList();
        if (!drain && !unnamed.isEmpty()) {
            objections.add(RefusalCode.LOSS_NOT_ACCEPTED.because(
                    node + " has the last usable replica of " + names(unnamed) + ".",
                    (cluster.isReachable(node) ? "Drain it first" : "Bring it back") + ", or accept the loss with lose="
                            + unnamed.stream()
                                    .map(volume -> volume.id().value())
                                    .collect(Collectors.joining(",")) + "."));
        }
        if (!drain && cluster.isReachable(node) && !attached().isEmpty()) {
            objections.add(RefusalCode.VOLUME_ATTACHED.because(
                    node + " has attached: " + names(attached()) + ".", "Detach or move them first."));
        }
        // A successor that has yet to get its vote is waited for, and the quorum judged then.
        boolean voteToCome = successor != null && !cluster.state().votes(successor.id());
        cluster.state()
                .objectionToRemoving(node, cluster.up())
                .filter(objection -> !voteToCome)
                .ifPresent(objection -> objections.add(Quorum.refusal(objection)));
        RingObstacles.unreadable(cluster)
                .ifPresent(problem -> objections.add(
                        RefusalCode.RING_NOT_READY.because(problem, "Mend that, and try again. Nothing was changed.")));
        return objections;
    }

    /** A removal's commands, for one transaction. The node checks the precondition, and takes no more replicas from then on. */
    public static List<Command> commands(ClusterSnapshot cluster, Precondition precondition, RemoveNode removal) {
        boolean described =
                cluster.nodes().stream().anyMatch(each -> each.node().id().equals(removal.nodeId()));
        return described ? List.of(new CloseNode(removal.nodeId(), precondition), removal) : List.of(removal);
    }

    private static String names(List<ClusterSnapshot.VolumeStatus> volumes) {
        return volumes.stream().map(volume -> volume.name().value()).collect(Collectors.joining(", "));
    }
}
