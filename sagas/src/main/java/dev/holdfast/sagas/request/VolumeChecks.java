package dev.holdfast.sagas.request;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What the views can tell against a change of a volume. */
final class VolumeChecks {

    private VolumeChecks() {}

    /** Work on the layers goes ahead without the replicas that are away, as long as half of them are there. */
    static VolumeCommand withoutAbsent(ViewQueries views, VolumeView volume, VolumeCommand.OnLayout command) {
        return command.without(absentReplicas(views, volume));
    }

    static List<ReplicaId> absentReplicas(ViewQueries views, VolumeView volume) {
        Optional<List<ReplicaId>> absent = volume.dispensable(node -> !isReachable(views, node));
        if (absent.isEmpty()) {
            requireAllReachable(views, volume);
        }
        return absent.orElse(List.of());
    }

    /** Every in-sync replica has to take part, and a silent one would only let the operation run out of time. */
    static void requireAllReachable(ViewQueries views, VolumeView volume) {
        List<NodeRef> away = volume.nodesInUse().stream()
                .filter(node -> !isReachable(views, node))
                .toList();
        if (!away.isEmpty() && volume.health() != Health.FAULTED) {
            throw RefusalCode.NODE_UNREACHABLE.exception(
                    volume.name() + " needs "
                            + away.stream().map(NodeRef::toString).collect(Collectors.joining(" and "))
                            + ", which cannot be reached.",
                    "Wait until it is back, or remove its replica.");
        }
    }

    static void requireRoom(ViewQueries views, VolumeView volume, Size size) {
        int percent = views.cluster().orElseThrow().settings().overProvisionPercent();
        Size more = size.minus(volume.spec().size());
        List<String> tight = new ArrayList<>();
        for (ReplicaView replica : volume.replicas()) {
            DiskId disk = replica.placement().diskId();
            NodeView node = views.node(replica.placement().node().id()).orElse(null);
            if (node != null && replica.state() == ReplicaState.IN_SYNC) {
                Size free = node.description().disks().stream()
                        .filter(each -> each.id().equals(disk))
                        .map(each -> each.capacityBytes().percent(percent))
                        .reduce(Size.ZERO, Size::plus)
                        .minus(node.reservedOn(disk));
                if (more.exceeds(free)) {
                    tight.add(node.node() + " has " + free);
                }
            }
        }
        if (!tight.isEmpty()) {
            throw RefusalCode.NO_ROOM.exception(
                    "Each replica needs " + more + " more, and " + String.join(", ", tight) + ".",
                    "Delete a volume, move that replica, or raise overProvisionPercent.");
        }
    }

    /** Fencing the running engine would hold its client's I/O until the agent was back to start the next one. */
    static void requireEngineNode(ViewQueries views, VolumeView volume) {
        VolumeView.AttachmentView attachment = volume.attachment();
        if (attachment != null && !isReachable(views, attachment.node())) {
            throw RefusalCode.NODE_UNREACHABLE.exception(
                    volume.name() + " is attached to " + attachment.node() + ", which is unreachable.",
                    "Wait for that node, or move the volume first.");
        }
    }

    static void requireSurvivor(ViewQueries views, VolumeView volume, ReplicaId leaving) {
        List<NodeRef> others = volume.replicas().stream()
                .filter(each ->
                        each.state() == ReplicaState.IN_SYNC && !each.id().equals(leaving))
                .map(each -> each.placement().node())
                .toList();
        if (!others.isEmpty() && others.stream().noneMatch(node -> isReachable(views, node))) {
            throw RefusalCode.NODE_UNREACHABLE.exception(
                    "The other in-sync replicas of " + volume.name() + " are on unreachable nodes: "
                            + others.stream().map(NodeRef::toString).collect(Collectors.joining(", ")) + ".",
                    "Wait until one of them is back.");
        }
    }

    private static boolean isReachable(ViewQueries views, NodeRef node) {
        return views.node(node.id()).filter(NodeView::reachable).isPresent();
    }
}
