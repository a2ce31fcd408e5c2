package dev.holdfast.aggregates.cluster.membership;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.ClusterConflicts;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;

/** Each member has a name of its own, and an identity that was removed never comes back. */
public final class AdmissionRules {
    private AdmissionRules() {}

    public static void admit(ClusterChange change, NodeRef node) {
        ClusterState state = change.state();
        if (state.members().contains(node)) {
            return;
        }
        if (state.removed().contains(node.id())) {
            throw node.removedRefusal().exception();
        }
        state.installation().requireActive();
        if (state.member(node.name()).isPresent() || state.member(node.id()).isPresent()) {
            throw RefusalCode.NAME_TAKEN.exception(
                    "Another member already has the name " + node + " or the ID " + node.id() + ".",
                    "Start the agent on its own data directory, or give a new node a name that is not in use.");
        }
        ClusterConflicts.refuseAdmissionIfBusy(state);
        change.emit(node, new NodeAdmitted(node));
    }
}
