package dev.holdfast.kubernetes.csi;

import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import io.grpc.Status;
import java.util.Optional;

/** A CSI snapshot ID, {@code VOLUME:ID}. The name says where to look, and the snapshot's ID is never used again. */
record SnapshotHandle(VolumeName volume, SnapshotId id) {
    static SnapshotHandle of(SnapshotInfo snapshot) {
        return new SnapshotHandle(snapshot.volume(), snapshot.id());
    }

    /** Empty for text that no snapshot has ever had. */
    static Optional<SnapshotHandle> parse(String text) {
        String[] parts = text.split(":", -1);
        return parts.length == 2
                ? RefusedException.orEmpty(() -> new SnapshotHandle(new VolumeName(parts[0]), new SnapshotId(parts[1])))
                : Optional.empty();
    }

    static SnapshotHandle existing(String text) {
        return parse(text)
                .orElseThrow(() -> GrpcCalls.failure(
                        Status.NOT_FOUND,
                        "No snapshot has the ID " + Refusal.quote(text)
                                + ". An ID reads VOLUME:snap-... or TARGET:bak-..."));
    }

    /** By the rule for volumes. */
    static SnapshotName nameFor(String csiName) {
        return new SnapshotName(VolumeHandle.nameFor(csiName).value());
    }

    @Override
    public String toString() {
        return volume + ":" + id;
    }
}
