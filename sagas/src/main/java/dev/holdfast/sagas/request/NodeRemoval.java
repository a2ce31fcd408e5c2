package dev.holdfast.sagas.request;

import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.membership.Departure;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A request to end a node's membership.
 *
 * @param lose the volumes that may go with it
 * @param successor the member that is to take its replicas
 */
public record NodeRemoval(
        boolean drain, List<VolumeId> lose, @Nullable NodeName successor) {
    /** What it comes to as things stand. A dry run shows it. */
    public record Preview(
            Departure departure, boolean drains, @Nullable NodeRef successor, List<Refusal> objections) {}

    public Intent remove(ViewQueries views, ClusterSnapshot cluster, NodeName name, IfMatch ifMatch) {
        Optional<OperationView> done = views.lastRemovalOf(name)
                .filter(last -> last.state() == OperationState.SUCCEEDED
                        && cluster.state().member(name).isEmpty());
        if (done.isPresent() && successor == null) {
            ifMatch.on(new NodeId(done.get().header().targetId()));
            return new Intent.Repeat(done.get().header().id());
        }
        NodeId node = Lookups.member(cluster, name).id();
        Precondition precondition = ifMatch.on(node);
        Preview preview = preview(cluster, name);
        if (!preview.objections().isEmpty() && (cluster.state().removalOf(node).isEmpty() || !preview.drains())) {
            throw preview.objections().get(0).exception();
        }
        return new Intent.Send(Departure.commands(
                cluster,
                precondition,
                new RemoveNode(node, lose, preview.drains(), preview.successor(), cluster.up())));
    }

    /** For a node that has come back with an empty disk. Its disk may merely be unmounted, so no volume is given up. */
    public static List<Command> ofReinstalled(ClusterSnapshot cluster, NodeRef old) {
        new Departure(cluster, old)
                .objections(false, List.of(), null).stream().findFirst().ifPresent(objection -> {
                    throw (objection.code().retryable()
                                    ? objection
                                    : RefusalCode.NAME_TAKEN.because(
                                            "The name " + old + " is held by " + old.id()
                                                    + ", which cannot be removed. " + objection.detail(),
                                            "Mount its disk and start the agent with that --disk, or remove it with 'holdfast node remove "
                                                    + old + "'."))
                            .exception();
                });
        return Departure.commands(
                cluster, Precondition.NONE, new RemoveNode(old.id(), List.of(), false, null, cluster.up()));
    }

    public Preview preview(ClusterSnapshot cluster, NodeName name) {
        Departure departure = new Departure(cluster, Lookups.member(cluster, name));
        NodeRef next =
                successor == null ? null : fitSuccessor(cluster, departure.node(), Lookups.member(cluster, successor));
        // Nothing can be copied off a dead node.
        boolean drains = drain && !cluster.isGone(departure.node());
        return new Preview(departure, drains, next, departure.objections(drains, lose, next));
    }

    private static NodeRef fitSuccessor(ClusterSnapshot cluster, NodeRef node, NodeRef successor) {
        if (successor.equals(node)
                || cluster.status(successor)
                        .filter(status -> status.standing().cordoned())
                        .isPresent()) {
            throw RefusalCode.NODE_LEAVING.exception(
                    successor + " cannot take over from " + node + ".", "Name another member, which is not cordoned.");
        } else if (!cluster.isReachable(successor)) {
            throw RefusalCode.NODE_UNREACHABLE.exception(successor + " is unreachable.", "Start its agent first.");
        }
        return successor;
    }
}
