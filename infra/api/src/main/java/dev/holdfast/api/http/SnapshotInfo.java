package dev.holdfast.api.http;

import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot.
 *
 * @param sizeBytes the volume's size when it was taken
 * @param usedBytes what its own layer takes on one replica's disk
 * @param temporary whether Holdfast took it for its own use, such as an export or a backup
 */
public record SnapshotInfo(
        SnapshotName name,
        SnapshotId id,
        VolumeName volume,
        VolumeId volumeId,
        SnapshotState state,
        @Nullable Size sizeBytes,
        @Nullable Size usedBytes,
        @Nullable ScheduleName schedule,
        boolean temporary,
        @Nullable Instant takenAt) {}
