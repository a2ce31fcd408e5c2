package dev.holdfast.agent.recovery;

import dev.holdfast.agent.attachment.Attachments;
import dev.holdfast.agent.fence.DatasetRecord;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.zfs.LocalStorage;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.volume.Placement;
import java.io.IOException;
import java.util.Optional;

/**
 * Notices from a volume's recovery record that this node should have a record, and has none. That is so after a reinstall, after the
 * data directory was put back from a backup, and when a file and its copy are both damaged.
 */
public record LostStateRepair(NodeId node, Admission admission, Attachments attachments, LocalStorage local) {
    public void read(VolumeOutline volume) throws IOException {
        if (volume.stage() != VolumeOutline.Stage.READY) {
            return;
        }
        Optional<AttachmentId> served = served(volume);
        if (volume.spec().local()) {
            Shape shape = new Shape(volume.spec().size(), volume.layoutOrPlain().revertId());
            DatasetRecord.Use use =
                    served.map(id -> new DatasetRecord.Use(id, volume.epoch())).orElse(null);
            for (VolumeOutline.Copy copy : volume.replicas()) {
                if (copy.node().id().equals(node)) {
                    Placement at = copy.placement();
                    local.restore(new DatasetRecord(volume.id(), at.replicaId(), at.diskId(), shape, null, null, use));
                }
            }
        } else if (served.isPresent() && !attachments.has(served.get()) && !wasStopped(volume, served.get())) {
            Log.info("This node has lost its record of " + served.get() + ", which ends uncleanly. Attach "
                    + volume.name() + " again.");
            attachments.addLost(volume.id(), served.get());
        }
    }

    private Optional<AttachmentId> served(VolumeOutline volume) {
        return Optional.ofNullable(volume.attachment())
                .filter(client -> client.uri() != null && client.node().id().equals(node))
                .map(VolumeOutline.Client::id);
    }

    /** A stop leaves its tombstone before it removes the record, so this has to be asked second. */
    private boolean wasStopped(VolumeOutline volume, AttachmentId attachment) throws IOException {
        return admission.stored(volume.id()).tombstoneOf(attachment).isPresent();
    }
}
