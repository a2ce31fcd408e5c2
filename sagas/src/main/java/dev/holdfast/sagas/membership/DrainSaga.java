package dev.holdfast.sagas.membership;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.DrainRun;
import dev.holdfast.sagas.flow.Flow;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Drains a node. The repair planner builds each replica elsewhere and only then trims the old one, so redundancy never drops.
 * This waits for that, and for the node's attachments to end. Replicas that have moved stay where they are if it is cancelled.
 */
public final class DrainSaga {
    public static final Flow<DrainRun> FLOW =
            flow(step(DRAIN, until(run -> left(run.cluster(), run.node())), undoneBy(Undo.RESTORE_CORDON)));

    private DrainSaga() {}

    /** What is still on the node, in words, with what needs an operator first. */
    public static List<String> left(ClusterSnapshot cluster, NodeRef node) {
        List<ClusterSnapshot.VolumeStatus> volumes = cluster.volumesOn(node);
        Stream<String> attached = volumes.stream()
                .filter(volume -> node.equals(volume.facts().attachedTo()))
                .map(volume -> attached(volume, node));
        Stream<String> replicas = volumes.stream()
                .filter(volume -> volume.hasReplicaOn(node))
                .sorted(Comparator.comparing(volume -> volume.waitingOn() == null))
                .map(volume -> replica(cluster, volume, node));
        return Stream.concat(attached, replicas).toList();
    }

    static String attached(ClusterSnapshot.VolumeStatus volume, NodeRef node) {
        return volume.name() + " to be detached or moved, as it is attached to " + node;
    }

    private static String replica(ClusterSnapshot cluster, ClusterSnapshot.VolumeStatus volume, NodeRef node) {
        String held = volume.waitingOn();
        if (held != null) {
            return "the replica of " + volume.name() + ", which cannot move yet (" + held + ")";
        }
        return cluster.isReachable(node)
                ? "the replica of " + volume.name() + " to move"
                : node + " to return, or to be removed, as it has a replica of " + volume.name();
    }
}
