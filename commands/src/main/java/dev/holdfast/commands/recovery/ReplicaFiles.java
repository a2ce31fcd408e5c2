package dev.holdfast.commands.recovery;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import org.jspecify.annotations.Nullable;

/** A replica whose files a node has found. {@code lastServed} is the epoch of its last export. */
public record ReplicaFiles(
        ReplicaId replicaId,
        DiskId diskId,
        Size sizeBytes,
        @Nullable Epoch lastServed) {}
