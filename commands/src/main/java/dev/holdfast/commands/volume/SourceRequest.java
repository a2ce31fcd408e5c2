package dev.holdfast.commands.volume;

import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import org.jspecify.annotations.Nullable;

/**
 * Where a new volume's content comes from: a volume, as it is or at a snapshot, or else an image that the client uploads.
 *
 * @param volumeId pins the volume's identity
 * @param snapshotId pins the snapshot's
 */
public record SourceRequest(
        @Nullable VolumeName volume,
        @Nullable SnapshotName snapshot,
        @Nullable VolumeId volumeId,
        @Nullable SnapshotId snapshotId,
        @Nullable Boolean image) {
    public static final SourceRequest IMAGE = new SourceRequest(null, null, null, null, true);

    public static SourceRequest of(VolumeName volume, @Nullable SnapshotName snapshot) {
        return new SourceRequest(volume, snapshot, null, null, null);
    }

    public static SourceRequest of(VolumeSource source) {
        VolumeSource.Original original = source.copyOf();
        return original == null
                ? IMAGE
                : new SourceRequest(
                        original.volume(), original.snapshot(), original.volumeId(), original.snapshotId(), false);
    }
}
