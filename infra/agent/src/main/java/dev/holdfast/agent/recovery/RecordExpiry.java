package dev.holdfast.agent.recovery;

import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.zfs.LocalStorage;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.recovery.VolumeOutline;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;

/**
 * Forgets the volumes that were deleted, or have left this node, long ago. Their records keep out late orders, and tell a recovery from
 * an older backup what became of them.
 */
public record RecordExpiry(
        NodeId node,
        Disks disks,
        IOSupplier<List<Inventory.HeldAttachment>> attachments,
        Admission admission,
        RecoveryRecords records,
        LocalStorage local) {

    private static final Duration KEPT = Duration.ofDays(90);

    /** Nothing expires while a disk or a pool is missing, since anything may be on it. */
    public void run() throws IOException {
        Instant limit = Instant.now().minus(KEPT);
        List<VolumeId> old = records.unchangedSince(limit);
        if (old.isEmpty()) {
            return;
        }
        Inventory pools = local.addTo(Inventory.EMPTY);
        if (!disks.present().equals(disks.all())
                || pools.strangers().stream()
                        .anyMatch(stranger -> stranger.kind() == Inventory.Stranger.Kind.MISSING_DISK)) {
            return;
        }
        Set<VolumeId> held = new HashSet<>();
        pools.replicas().forEach(replica -> held.add(replica.volumeId()));
        attachments.get().forEach(attachment -> held.add(attachment.volumeId()));
        for (ReplicaDirectory replica : disks.replicas()) {
            replica.legibleStamp().ifPresent(stamp -> held.add(stamp.volumeId()));
        }
        for (VolumeId volume : old) {
            if (!held.contains(volume)
                    && records.outlineOf(volume).filter(this::isGone).isPresent()) {
                records.forget(volume, limit, () -> {
                    admission.forget(volume);
                    local.forget(volume);
                });
            }
        }
    }

    private boolean isGone(VolumeOutline volume) {
        return volume.stage() == VolumeOutline.Stage.DELETING
                || Stream.concat(
                                volume.replicas().stream().map(VolumeOutline.Copy::node),
                                Stream.ofNullable(volume.engineNode()))
                        .noneMatch(used -> used.id().equals(node));
    }
}
