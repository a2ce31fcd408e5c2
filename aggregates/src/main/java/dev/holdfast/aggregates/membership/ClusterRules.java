package dev.holdfast.aggregates.membership;

import dev.holdfast.aggregates.Immutables;
import dev.holdfast.aggregates.Preconditions;
import dev.holdfast.aggregates.Recorder;
import dev.holdfast.aggregates.Rules;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.ClusterCommand;
import dev.holdfast.commands.cluster.ClusterCommand.AdmitNode;
import dev.holdfast.commands.cluster.ClusterCommand.ChangeSettings;
import dev.holdfast.commands.cluster.ClusterCommand.FoundCluster;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.ClusterEvent.SettingsChanged;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.NodeRef;
import java.util.Map;

/** A cluster is founded once, and each of its members has a name of its own. */
public final class ClusterRules implements Rules<Cluster, ClusterCommand> {
    @Override
    public Cluster initial() {
        return new Cluster(null, Settings.DEFAULTS, Map.of(), 0);
    }

    @Override
    public Cluster evolve(Cluster cluster, Recorded recorded) {
        Event event = recorded.event();
        long revision = cluster.revision() + 1;
        if (event instanceof ClusterFounded founded) {
            return new Cluster(founded.clusterId(), founded.settings(), cluster.members(), revision);
        } else if (event instanceof SettingsChanged changed) {
            return new Cluster(cluster.id(), changed.settings(), cluster.members(), revision);
        } else if (event instanceof NodeAdmitted admitted) {
            Map<NodeName, NodeId> members = Immutables.with(
                    cluster.members(), admitted.node().name(), admitted.node().id());
            return new Cluster(cluster.id(), cluster.settings(), members, revision);
        }
        return cluster;
    }

    @Override
    public Reply handle(Cluster cluster, ClusterCommand command, Recorder change) {
        if (command instanceof FoundCluster found) {
            if (cluster.id() == null) {
                change.add(null, new ClusterFounded(found.clusterId(), found.settings()));
            }
        } else if (cluster.id() == null) {
            throw RefusalCode.UNAVAILABLE
                    .because("The cluster has not been founded yet.", "Try again shortly.")
                    .exception();
        } else if (command instanceof AdmitNode admit) {
            admit(cluster, admit.node(), change);
        } else if (command instanceof ChangeSettings settings) {
            return changeSettings(cluster, settings, change);
        }
        return new Reply.Noted();
    }

    private static void admit(Cluster cluster, NodeRef node, Recorder change) {
        NodeId holder = cluster.members().get(node.name());
        if (node.id().equals(holder)) {
            return;
        }
        if (holder != null || cluster.members().containsValue(node.id())) {
            throw RefusalCode.NAME_TAKEN
                    .because(
                            "Another member already has the name " + node + " or the ID " + node.id() + ".",
                            "Start the agent on its own data directory, or give a new node a name that is not in use.")
                    .exception();
        }
        change.add(node.name().value(), new NodeAdmitted(node));
    }

    private static Reply changeSettings(Cluster cluster, ChangeSettings command, Recorder change) {
        Preconditions.check(command.precondition(), cluster.revision());
        Settings settings = command.patch().applyTo(cluster.settings());
        OperationId id = OperationId.next(change.request().ids());
        Actor actor = change.request().origin().actor();
        Recorded started = change.add(
                null,
                new Origin(actor, actor, id, null),
                new OperationStarted(
                        id, OperationKind.SETTINGS, change.request().note()));
        Origin origin = new Origin(actor, actor, id, started.id());
        if (!settings.equals(cluster.settings())) {
            change.add(null, origin, new SettingsChanged(settings));
        }
        change.add(null, origin, new OperationEnded(id, OperationKind.SETTINGS, OperationState.SUCCEEDED, null));
        return new Reply.Accepted(id);
    }
}
