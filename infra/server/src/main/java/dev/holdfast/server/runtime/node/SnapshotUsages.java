package dev.holdfast.server.runtime.node;

import dev.holdfast.commands.VolumeCommand.ReportSnapshotUsage;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.runtime.command.CommandSender;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells each volume what its replicas' snapshots hold, once for each figure that an inventory shows. */
@Singleton
public final class SnapshotUsages {

    /** So that the first inventory after a start, in which every figure is new, is answered in time. */
    private static final int MOST_AT_ONCE = 50;

    private final CommandSender commands;
    private final RecoveryState recovery;
    private final Map<NodeId, Set<ReportSnapshotUsage>> told = new ConcurrentHashMap<>();

    SnapshotUsages(CommandSender commands, RecoveryState recovery) {
        this.commands = commands;
        this.recovery = recovery;
    }

    public void put(NodeId node, Inventory inventory) {
        if (recovery.sagasRest()) {
            told.clear(); // A recovery makes the volumes forget the figures.
            return;
        }
        Map<ReplicaId, VolumeId> volumes = new HashMap<>();
        inventory.replicas().forEach(held -> volumes.put(held.replicaId(), held.volumeId()));
        Set<ReportSnapshotUsage> before = told.getOrDefault(node, Set.of());
        Set<ReportSnapshotUsage> now = new HashSet<>();
        int sent = 0;
        for (Inventory.ReplicaUsage usage : inventory.usage()) {
            VolumeId volume = volumes.get(usage.replicaId());
            if (volume != null && usage.snapshots() != null) {
                ReportSnapshotUsage report = new ReportSnapshotUsage(volume, usage.replicaId(), usage.snapshots());
                if (before.contains(report)) {
                    now.add(report);
                } else if (sent++ < MOST_AT_ONCE) {
                    commands.send(report, Origin.of(Actor.HOLDFAST));
                    now.add(report);
                }
            }
        }
        told.put(node, now);
    }
}
