package dev.holdfast.projections.volume;

import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.backup.StandbyInfo;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import org.jspecify.annotations.Nullable;

/** Makes the summary of a volume that every answer gives. */
public final class VolumeSummaries {
    private VolumeSummaries() {}

    /** From events alone, so it changes only with the log, and is the same whenever it is asked for. */
    public static VolumeInfo of(VolumeHealth health) {
        return of(health, null, null);
    }

    /** With what only a running server knows: why a repair waits, and how far the running one has come. */
    public static VolumeInfo of(VolumeHealth health, @Nullable String waitingOn, @Nullable Progress repair) {
        VolumeView volume = health.volume();
        VolumeSpec spec = volume.spec();
        Layout layout = volume.layout();
        VolumeView.AttachmentView attachment = volume.attachment();
        ReplicaId underRepair =
                volume.repairs().running().map(running -> running.replicaId()).orElse(null);
        return new VolumeInfo(
                volume.name(),
                volume.id(),
                volume.revision(),
                spec.labels(),
                spec.size(),
                volume.requestedSize(),
                spec.replicaCount(),
                spec.nodeTags(),
                volume.state(),
                health.value(),
                health.conditions(),
                volume.epoch(),
                attachment == null
                        ? null
                        : new VolumeInfo.AttachmentInfo(
                                attachment.id(),
                                attachment.node().name(),
                                attachment.uri(),
                                volume.clientSize(attachment)),
                volume.replicas().stream()
                        .map(replica -> new VolumeInfo.ReplicaInfo(
                                replica.id(),
                                replica.placement().node().name(),
                                replica.state(),
                                replica.resyncing(),
                                health.unreachable().since(replica.placement().node()),
                                replica.id().equals(underRepair) ? repair : null))
                        .toList(),
                waitingOn,
                volume.createdAt(),
                layout.source() == null ? null : SourceRequest.of(layout.source()),
                layout.snapshots().size(),
                layout.in(SnapshotState.READY).stream().map(Snapshot::name).toList(),
                layout.schedules(),
                spec.kind(),
                spec.limits(),
                volume.scrubs().last(),
                layout.standby()
                        .map(standby -> standbyOf(volume, standby.point()))
                        .orElse(null),
                null,
                null);
    }

    private static StandbyInfo standbyOf(VolumeView volume, RestorePoint held) {
        boolean restored = volume.state() != VolumeState.CREATING;
        BackupsView.Setback setback = volume.backups().followSetback();
        return new StandbyInfo(
                held.target(),
                held.volume(),
                held.backup().volumeId(),
                restored ? held.id() : null,
                restored ? held.takenAt() : null,
                setback == null ? null : setback.detail());
    }
}
