package dev.holdfast.aggregates.membership;

import dev.holdfast.commands.cluster.ClusterState;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeRef;

/** Each member has a name of its own, and an identity that was removed never comes back. */
final class Admitting {
    private Admitting() {}

    static void admit(ClusterChange change, NodeRef node) {
        ClusterState state = change.state();
        if (state.members().contains(node)) {
            return;
        }
        if (state.removed().contains(node.id())) {
            throw ClusterState.removed(node).exception();
        }
        state.installation().requireActive();
        if (state.member(node.name()).isPresent() || state.member(node.id()).isPresent()) {
            throw RefusalCode.NAME_TAKEN
                    .because(
                            "Another member already has the name " + node + " or the ID " + node.id() + ".",
                            "Start the agent on its own data directory, or give a new node a name that is not in use.")
                    .exception();
        }
        change.refuseDuring(state::switchesNodes);
        change.emit(node, new NodeAdmitted(node));
    }
}
