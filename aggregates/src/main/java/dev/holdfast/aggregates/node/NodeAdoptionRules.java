package dev.holdfast.aggregates.node;

import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.decision.Recoveries;
import dev.holdfast.commands.NodeCommand.AdoptNode;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeEvent.CordonChanged;
import dev.holdfast.commands.event.NodeEvent.SlotReleased;
import dev.holdfast.commands.event.NodeEvent.SpaceReleased;
import dev.holdfast.commands.event.NodeEvent.ZoneAssigned;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.recovery.ClusterOutline;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A node's part of a recovery: it takes over the space and the standing that the recovery has found. */
final class NodeAdoptionRules {
    private NodeAdoptionRules() {}

    /** The replicas are there already, so neither a cordon nor the node's capacity can refuse their space. */
    static void adopt(Node node, NodeRef ref, AdoptNode command, Recorder recorder) {
        List<Event> events = new ArrayList<>();
        node.slots().forEach(rebuild -> events.add(new SlotReleased(rebuild)));
        node.space().values().stream()
                .filter(held -> !command.space().contains(held))
                .forEach(held -> events.add(
                        new SpaceReleased(held.diskId(), held.volumeId(), held.replicaId(), held.sizeBytes())));
        command.space().stream()
                .filter(wanted -> !wanted.equals(node.space().get(wanted.replicaId())))
                .forEach(events::add);
        ClusterOutline.Standing standing = command.standing();
        if (standing.cordoned() != node.standing().cordoned()) {
            events.add(new CordonChanged(standing.cordoned()));
        }
        if (!Objects.equals(standing.zone(), node.standing().zone())) {
            events.add(new ZoneAssigned(standing.zone()));
        }
        events.forEach(event -> recorder.add(ref.name().value(), event));
        NodeStanding.Drain drain = node.standing().drain();
        if (drain != null) {
            recorder.add(
                    ref.name().value(),
                    drain.origin(recorder.request().origin().actor()),
                    new OperationEnded(
                            drain.started().drainId(),
                            OperationKind.DRAIN,
                            OperationState.FAILED,
                            Recoveries.cutShort(null)));
        }
    }
}
