package dev.holdfast.commands.node;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeKind;
import org.jspecify.annotations.Nullable;

/** A disk of a node, and how much of it replicas may use. A ZFS pool is a disk of the local kind. */
public record Disk(DiskId id, Size capacityBytes, @Nullable VolumeKind kind) {
    public Disk {
        kind = VolumeKind.orReplicated(kind);
    }

    public Disk(DiskId id, Size capacityBytes) {
        this(id, capacityBytes, VolumeKind.REPLICATED);
    }

    @Override
    public VolumeKind kind() {
        return VolumeKind.orReplicated(kind);
    }
}
