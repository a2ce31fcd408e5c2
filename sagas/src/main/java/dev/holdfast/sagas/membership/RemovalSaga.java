package dev.holdfast.sagas.membership;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.NodeCommand.CloseNode;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.Moves;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Removes a node: drain it if that was asked for, have each volume give it up, take its vote, end its membership. No
 * step needs an answer from the node. Except while the ring is changed it can be cancelled, which leaves it cordoned.
 */
public final class RemovalSaga {
    private RemovalSaga() {}

    public static void next(ClusterSnapshot site, ClusterOperation work, Moves moves) {
        NodeRef node = work.removal().node();
        if (site.status(node).filter(status -> !status.standing().cordoned()).isPresent()) {
            moves.send(new CloseNode(node.id(), Precondition.NONE), work.elsewhere());
            return;
        }
        switch (requireNonNull(work.step())) {
            case DRAIN -> advanceUnless(DrainSaga.left(site, node), site, work, moves);
            case RELEASE_VOLUMES -> advanceUnless(release(site, work, moves), site, work, moves);
            case AWAIT_TURN -> advanceUnless(RingSaga.obstaclesToLeaving(site, work.removal()), site, work, moves);
            case DROP_MEMBER -> {
                List<String> late = release(site, work, moves);
                if (late.isEmpty()) {
                    moves.dismiss(site, work, List.of(node));
                } else {
                    moves.waitOn(work.id(), late);
                }
            }
            default -> RingSaga.next(site, work, moves);
        }
    }

    /** Whether the node has an in-sync replica, and no other is known to be usable. */
    public static boolean endangers(ClusterSnapshot site, ClusterSnapshot.VolumeStatus volume, NodeRef node) {
        List<NodeRef> holders = volume.facts().inSyncNodes();
        return volume.exists()
                && holders.contains(node)
                && (volume.facts().health() == Health.FAULTED
                        || holders.stream().noneMatch(other -> !other.equals(node) && site.isReachable(other)));
    }

    private static void advanceUnless(
            List<String> obstacles, ClusterSnapshot site, ClusterOperation work, Moves moves) {
        if (obstacles.isEmpty()) {
            moves.advance(work, site.up());
        } else {
            moves.waitOn(work.id(), obstacles);
        }
    }

    /** Asks each volume that may go ahead to give up the node, and returns what is left. */
    private static List<String> release(ClusterSnapshot site, ClusterOperation work, Moves moves) {
        NodeRef node = work.removal().node();
        boolean gone = site.isGone(node);
        List<String> obstacles = new ArrayList<>();
        Map<VolumeId, LeaveNode> asked = new LinkedHashMap<>();
        site.owed().stream()
                .filter(owed -> owed.node().equals(node))
                .forEach(owed -> asked.put(owed.volumeId(), new LeaveNode(owed.volumeId(), node, false, gone)));
        for (ClusterSnapshot.VolumeStatus volume : site.volumesOn(node)) {
            Optional<String> obstacle = obstacle(site, work, volume);
            obstacle.ifPresent(obstacles::add);
            asked.compute(
                    volume.id(),
                    (id, before) ->
                            obstacle.isPresent() ? null : new LeaveNode(id, node, endangers(site, volume, node), gone));
        }
        asked.values().forEach(command -> moves.send(command, work.elsewhere()));
        if (!asked.isEmpty()) {
            obstacles.add(asked.size() + (asked.size() == 1 ? " volume" : " volumes") + " to give up " + node);
        }
        return obstacles;
    }

    private static Optional<String> obstacle(
            ClusterSnapshot site, ClusterOperation work, ClusterSnapshot.VolumeStatus volume) {
        NodeRef node = work.removal().node();
        NodeRef engine = volume.facts().attachedTo();
        if (endangers(site, volume, node)) {
            // Just after a start, the others may only seem to be away.
            return work.removal().lose().contains(volume.id())
                            && site.listeningSince() != null
                            && !(node.equals(engine) && site.isReachable(node))
                    ? Optional.empty()
                    : Optional.of("another in-sync replica of " + volume.name()
                            + " to be usable, or that volume to be detached and named among those to lose");
        } else if (node.equals(engine)) {
            return site.isGone(node) ? Optional.empty() : Optional.of(DrainSaga.attached(volume, node));
        }
        // Dropping a replica fences the engine, and only its node's agent can start the next.
        return engine == null
                        || site.isReachable(engine)
                        || !volume.facts().inSyncNodes().contains(node)
                ? Optional.empty()
                : Optional.of(engine + " to return, or " + volume.name() + " to be detached from it");
    }
}
