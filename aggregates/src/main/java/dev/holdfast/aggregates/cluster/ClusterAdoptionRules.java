package dev.holdfast.aggregates.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.cluster.upgrade.RollbackRules;
import dev.holdfast.aggregates.decision.Recoveries;
import dev.holdfast.commands.ClusterCommand.RecoverCluster;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.event.ClusterEvent.SettingsChanged;
import dev.holdfast.commands.event.RecoveryEvent.RosterAdopted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.recovery.ClusterOutline;
import java.util.List;

/** The cluster's part of a recovery. Like a volume's, it ends all work, and takes over what the nodes record. */
final class ClusterAdoptionRules {
    private ClusterAdoptionRules() {}

    static Reply recover(ClusterChange change, Settings settings, RecoverCluster command) {
        ClusterOutline outline = command.roster();
        ClusterState before = change.state();
        OperationId id = change.start(OperationKind.RECOVER, null);
        change.cancelOrders(open -> true);
        before.works()
                .forEach(operation -> change.end(
                        operation.id(),
                        OperationState.FAILED,
                        Recoveries.cutShort(change.operation(id).lastEvent())));
        change.emit(
                id,
                new RosterAdopted(
                        outline.removed().stream()
                                .filter(node -> before.member(node).isEmpty())
                                .toList(),
                        outline.ring(),
                        outline.upgrade()));
        before.members().stream()
                .filter(node -> !outline.members().contains(node))
                .forEach(node -> change.emit(id, node, new NodeRemoved(node)));
        outline.members().stream()
                .filter(node -> !before.members().contains(node))
                .forEach(node -> change.emit(id, node, new NodeAdmitted(node)));
        if (!outline.settings().equals(settings)) {
            change.emit(id, new SettingsChanged(outline.settings()));
        }

        ClusterScheduleRules.adopt(change, id, requireNonNullElse(outline.schedules(), List.of()));
        change.emit(id, command.recovered());
        RollbackRules.afterRecovery(change, id);
        change.succeed(id);
        return new Reply.Accepted(id);
    }
}
