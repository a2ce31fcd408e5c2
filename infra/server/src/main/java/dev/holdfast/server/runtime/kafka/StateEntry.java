package dev.holdfast.server.runtime.kafka;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.api.feed.NodeStatus;
import dev.holdfast.api.feed.VolumeStatus;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.NodeEvent.NodeDescribed;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.membership.UnreachableNodes;
import dev.holdfast.projections.volume.VolumeHealth;
import dev.holdfast.projections.volume.VolumeView;

/** What {@code holdfast.state} is to say under one key. */
record StateEntry(AggregateType type, String id, String name, Record data) {
    static StateEntry of(VolumeView volume, UnreachableNodes unreachable) {
        VolumeView.AttachmentView attachment = volume.attachment();
        VolumeSpec spec = volume.spec();
        VolumeStatus data = new VolumeStatus(
                volume.name(),
                volume.id(),
                volume.revision(),
                spec.labels(),
                spec.size(),
                spec.replicaCount(),
                spec.nodeTags(),
                volume.state(),
                new VolumeHealth(volume, unreachable).value(),
                volume.epoch(),
                attachment == null
                        ? null
                        : new VolumeStatus.Attached(
                                attachment.id(),
                                attachment.node().name(),
                                attachment.uri(),
                                volume.clientSize(attachment)),
                volume.replicas().stream()
                        .map(replica -> new VolumeStatus.Copy(
                                replica.id(),
                                replica.placement().node().name(),
                                replica.state(),
                                replica.resyncing(),
                                unreachable.since(replica.placement().node())))
                        .toList(),
                volume.createdAt(),
                spec.kind());
        return new StateEntry(
                AggregateType.VOLUME, volume.id().value(), volume.name().value(), data);
    }

    static StateEntry of(ClusterState cluster, NodeView node) {
        NodeDescribed described = node.description();
        NodeRef ref = node.node();
        NodeStatus data = new NodeStatus(
                ref.name(),
                ref.id(),
                cluster.stateOf(ref.id(), node.standing()),
                node.reachable(),
                node.standing().cordoned(),
                described.version(),
                described.disks().stream().map(Disk::capacityBytes).reduce(Size.ZERO, Size::plus),
                node.reservedInAll(),
                node.rebuilds(),
                node.zone(),
                described.tags());
        return new StateEntry(AggregateType.NODE, ref.id().value(), ref.name().value(), data);
    }
}
