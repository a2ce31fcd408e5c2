package dev.holdfast.server.runtime.kafka;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.summary.NodeSummary;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.membership.UnreachableNodes;
import dev.holdfast.projections.volume.VolumeHealth;
import dev.holdfast.projections.volume.VolumeSummaries;
import dev.holdfast.projections.volume.VolumeView;

/** What {@code holdfast.state} is to say under one key. */
record StateEntry(AggregateType type, String id, String name, Record data) {
    static StateEntry of(VolumeView volume, UnreachableNodes unreachable) {
        VolumeInfo data = VolumeSummaries.of(new VolumeHealth(volume, unreachable));
        return new StateEntry(
                AggregateType.VOLUME, data.id().value(), data.name().value(), data);
    }

    static StateEntry of(ClusterState cluster, NodeView node) {
        NodeSummary data = node.summary(cluster);
        return new StateEntry(AggregateType.NODE, data.id().value(), data.name().value(), data);
    }
}
