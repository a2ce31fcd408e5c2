package dev.holdfast.server.runtime.recovery;

import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.api.recovery.RecoveryPlan.Part;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.sagas.recovery.HistoryState;
import dev.holdfast.sagas.recovery.RecoveryDecision;
import dev.holdfast.sagas.recovery.RecoveryMembership;
import dev.holdfast.sagas.recovery.VolumeDecision;
import dev.holdfast.server.support.Secrets;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link RecoveryDecision} as the API shows it. */
final class RecoveryPlans {
    private RecoveryPlans() {}

    static RecoveryPlan of(RecoveryDecision decision, @Nullable String reason, HistorySource from) {
        HistoryState history = decision.history();
        List<NodeRef> known = history.outline().members();
        List<RecoveryPlan.PlannedNode> nodes = Stream.concat(
                        decision.membership().outline().members().stream(), known.stream())
                .distinct()
                .sorted(Comparator.comparing(node -> node.name().value()))
                .map(node -> new RecoveryPlan.PlannedNode(
                        node.name(), node.id(), partOf(node, decision.membership(), known)))
                .toList();
        return new RecoveryPlan(
                "plan-" + Secrets.hash(from + decision.fingerprint()).substring(0, 12),
                reason,
                history.clusterId().orElse(null),
                from,
                from == HistorySource.DISKS ? 0 : history.position(),
                decision.generation(),
                nodes,
                decision.volumes().stream().map(RecoveryPlans::present).toList(),
                decision.rollsBack().orElse(null),
                decision.obstacles(from),
                decision.risksLoss());
    }

    private static Part partOf(NodeRef node, RecoveryMembership membership, List<NodeRef> known) {
        if (!membership.outline().members().contains(node)) {
            return Part.REMOVED;
        } else if (membership.hasReported(node)) {
            return known.contains(node) ? Part.REPORTED : Part.ADMITTED;
        }
        return membership.silent().contains(node) ? Part.SILENT : Part.LEFT_OUT;
    }

    private static RecoveryPlan.PlannedVolume present(VolumeDecision volume) {
        return new RecoveryPlan.PlannedVolume(
                volume.outline().name(),
                volume.outline().id(),
                volume.action(),
                volume.inSyncNodes(),
                volume.adoption().unheard().stream().map(NodeRef::name).toList(),
                volume.adoption().detail());
    }
}
