package dev.holdfast.commands.cluster;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.value.NodeRef;
import dev.holdfast.commands.volume.Precondition;

/** Everything that can be asked of the cluster. */
public sealed interface ClusterCommand extends Command {
    /** A constant, not the cluster's ID: two foundings then collide on the same first event, and only one is stored. */
    String AGGREGATE_ID = "cluster";

    @Override
    default String aggregateId() {
        return AGGREGATE_ID;
    }

    /** Does nothing if the cluster has been founded. */
    record FoundCluster(ClusterId clusterId, Settings settings) implements ClusterCommand {}

    record AdmitNode(NodeRef node) implements ClusterCommand {}

    record ChangeSettings(SettingsPatch patch, Precondition precondition) implements ClusterCommand {}
}
