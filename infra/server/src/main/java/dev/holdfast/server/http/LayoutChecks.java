package dev.holdfast.server.http;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the views can tell against a change of a volume's size or snapshots. They only refuse. */
final class LayoutChecks {

    private LayoutChecks() {}

    /** Each member has to know of layers, and must not be rolled back to a release that would forget them. */
    static void requireCapable(Views current) {
        Stream<Version> running = current.nodes().stream()
                .flatMap(node -> Version.of(node.description().version()).stream());
        Stream<Version> restorable = current.cluster().orElseThrow().state().upgrades().stream()
                .filter(Upgrade::open)
                .flatMap(upgrade -> upgrade.plan().nodes().stream())
                .map(UpgradePlan.Entry::from);
        Stream.concat(running, restorable)
                .filter(version -> version.compareTo(Layout.SINCE) < 0)
                .findAny()
                .ifPresent(old -> {
                    throw RefusalCode.UPGRADE_NEEDED
                            .because(
                                    "A node runs " + old + ", or could be rolled back to it, and this needs "
                                            + Layout.SINCE + ".",
                                    "Upgrade every node, and finalise the upgrade.")
                            .exception();
                });
    }

    /** Every in-sync replica has to take part, and a silent one would only let the operation run out of time. */
    static void requireAllReachable(Views current, VolumeView volume) {
        requireCapable(current);
        List<NodeRef> away = volume.nodesInUse().stream()
                .filter(node ->
                        current.node(node.id()).filter(NodeView::reachable).isEmpty())
                .toList();
        if (!away.isEmpty() && volume.health() != Health.FAULTED) {
            throw RefusalCode.NODE_UNREACHABLE
                    .because(
                            volume.name() + " needs "
                                    + away.stream().map(NodeRef::toString).collect(Collectors.joining(" and "))
                                    + ", which cannot be reached.",
                            "Wait until it is back, or remove its replica.")
                    .exception();
        }
    }

    static void requireRoom(Views current, VolumeView volume, Size size) {
        int percent = current.cluster().orElseThrow().settings().overProvisionPercent();
        Size more = size.minus(volume.spec().size());
        List<String> tight = new ArrayList<>();
        for (ReplicaView replica : volume.replicas()) {
            DiskId disk = replica.placement().diskId();
            current.node(replica.placement().node().id())
                    .filter(node -> replica.state() == ReplicaState.IN_SYNC)
                    .ifPresent(node -> {
                        Size free = node.description().disks().stream()
                                .filter(each -> each.id().equals(disk))
                                .map(each -> each.capacityBytes().percent(percent))
                                .findFirst()
                                .orElse(Size.ZERO)
                                .minus(node.reservedOn(disk));
                        if (more.exceeds(free)) {
                            tight.add(node.node() + " has " + free);
                        }
                    });
        }
        if (!tight.isEmpty()) {
            throw RefusalCode.NO_ROOM
                    .because(
                            "Each replica needs " + more + " more, and " + String.join(", ", tight) + ".",
                            "Delete a volume, move that replica, or raise overProvisionPercent.")
                    .exception();
        }
    }

    static Snapshot find(VolumeView volume, SnapshotName name) {
        return volume.layout()
                .find(name)
                .orElseThrow(() -> RefusalCode.SNAPSHOT_NOT_FOUND
                        .because(
                                volume.name() + " has no snapshot " + name + ".",
                                "List them with 'holdfast snapshot list " + volume.name() + "'.")
                        .exception());
    }

    static Snapshot ready(VolumeView volume, SnapshotName name) {
        Snapshot snapshot = find(volume, name);
        if (snapshot.is(SnapshotState.DELETING)) {
            throw RefusalCode.SNAPSHOT_NOT_FOUND
                    .because(name + " is being deleted.", "Choose another snapshot.")
                    .exception();
        } else if (snapshot.is(SnapshotState.CREATING)) {
            throw RefusalCode.SNAPSHOT_NOT_READY
                    .because(name + " has not been taken yet.", "Wait until it is ready.")
                    .exception();
        }
        return snapshot;
    }
}
