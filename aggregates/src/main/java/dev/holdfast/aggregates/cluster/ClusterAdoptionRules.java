package dev.holdfast.aggregates.cluster;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.cluster.upgrade.RollbackRules;
import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.decision.Recoveries;
import dev.holdfast.aggregates.node.Node;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.ClusterCommand.RecoverCluster;
import dev.holdfast.commands.NodeCommand.AdoptNode;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.event.ClusterEvent.SettingsChanged;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeEvent.CordonChanged;
import dev.holdfast.commands.event.NodeEvent.SlotReleased;
import dev.holdfast.commands.event.NodeEvent.SpaceReleased;
import dev.holdfast.commands.event.NodeEvent.ZoneAssigned;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.RecoveryEvent.RosterAdopted;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.recovery.ClusterOutline;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The cluster's and the nodes' parts of a recovery. Like a volume's, they end all work, and take over what the nodes record. */
public final class ClusterAdoptionRules {
    private ClusterAdoptionRules() {}

    static Reply recover(ClusterChange change, Settings settings, RecoverCluster command) {
        ClusterOutline roster = command.roster();
        ClusterState before = change.state();
        OperationId id = change.start(OperationKind.RECOVER, null);
        change.cancelOrders(open -> true);
        before.works()
                .forEach(work -> change.end(
                        work.id(),
                        OperationState.FAILED,
                        Recoveries.cutShort(change.work(id).lastEvent())));
        change.emit(
                id,
                new RosterAdopted(
                        roster.removed().stream()
                                .filter(node -> before.member(node).isEmpty())
                                .toList(),
                        roster.ring(),
                        roster.upgrade()));
        before.members().stream()
                .filter(node -> !roster.members().contains(node))
                .forEach(node -> change.emit(id, node, new NodeRemoved(node)));
        roster.members().stream()
                .filter(node -> !before.members().contains(node))
                .forEach(node -> change.emit(id, node, new NodeAdmitted(node)));
        if (!roster.settings().equals(settings)) {
            change.emit(id, new SettingsChanged(roster.settings()));
        }

        change.emit(id, command.recovered());
        RollbackRules.afterRecovery(
                change,
                id,
                command.recovered().nodes().stream()
                        .map(heard -> heard.node().id())
                        .toList());
        change.succeed(id);
        return new Reply.Accepted(id);
    }

    /** The replicas are there already, so neither a cordon nor the node's capacity can refuse their space. */
    public static void adopt(Node node, NodeRef ref, AdoptNode command, Recorder recorder) {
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
