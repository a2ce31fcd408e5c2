package dev.holdfast.commands.snapshot;

import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.value.Size;

/** A snapshot, and the size that the volume had then. */
public record SizedSnapshot(SnapshotId snapshotId, Size sizeBytes) {}
