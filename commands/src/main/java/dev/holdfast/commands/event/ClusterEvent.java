package dev.holdfast.commands.event;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.value.NodeRef;
import dev.holdfast.commands.value.TypeName;

/** Events of the cluster. */
public sealed interface ClusterEvent extends Event {
    @TypeName("cluster.founded")
    record ClusterFounded(ClusterId clusterId, Settings settings) implements ClusterEvent {}

    @TypeName("cluster.node-admitted")
    record NodeAdmitted(NodeRef node) implements ClusterEvent {}

    @TypeName("cluster.settings-changed")
    record SettingsChanged(Settings settings) implements ClusterEvent {}
}
