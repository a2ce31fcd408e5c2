package dev.holdfast.sagas.membership;

import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.NodeCommand.FinishDrain;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.Moves;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Drains a node. The repair planner builds each replica elsewhere and only then trims the old one, so redundancy never
 * drops; this waits for that, and for the node's attachments to end. Cancelling it undoes the cordon and nothing else.
 */
public final class DrainSaga {
    private DrainSaga() {}

    public static void next(ClusterSnapshot site, ClusterSnapshot.NodeStatus node, Moves moves) {
        NodeStanding.Drain drain = node.standing().drain();
        if (drain != null) {
            List<String> left = left(site, node.node());
            if (left.isEmpty()) {
                moves.send(new FinishDrain(node.node().id()), drain.origin(Actor.HOLDFAST));
            } else {
                moves.waitOn(drain.started().drainId(), left);
            }
        }
    }

    /** What is still on the node, in words, with what needs an operator first. */
    public static List<String> left(ClusterSnapshot site, NodeRef node) {
        List<ClusterSnapshot.VolumeStatus> volumes = site.volumesOn(node);
        Stream<String> attached = volumes.stream()
                .filter(volume -> node.equals(volume.facts().attachedTo()))
                .map(volume -> attached(volume, node));
        Stream<String> replicas = volumes.stream()
                .filter(volume -> volume.hasReplicaOn(node))
                .sorted(Comparator.comparing(volume -> volume.waitingOn() == null))
                .map(volume -> replica(site, volume, node));
        return Stream.concat(attached, replicas).toList();
    }

    static String attached(ClusterSnapshot.VolumeStatus volume, NodeRef node) {
        return volume.name() + " to be detached or moved, as it is attached to " + node;
    }

    private static String replica(ClusterSnapshot site, ClusterSnapshot.VolumeStatus volume, NodeRef node) {
        String held = volume.waitingOn();
        if (held != null) {
            return "the replica of " + volume.name() + ", which cannot move yet (" + held + ")";
        }
        return site.isReachable(node)
                ? "the replica of " + volume.name() + " to move"
                : node + " to return, or to be removed, as it has a replica of " + volume.name();
    }
}
