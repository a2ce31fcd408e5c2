package dev.holdfast.commands.volume;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.TypeName;

/** A way in which what a node holds of a volume differs from the record. */
public sealed interface Difference {
    VolumeId volumeId();

    /** The node has a replica that the record does not give it. */
    @TypeName("orphan-replica")
    record OrphanReplica(VolumeId volumeId, ReplicaId replicaId, String path) implements Difference {}

    /** The node lacks a replica that is recorded as in sync. */
    @TypeName("missing-replica")
    record MissingReplica(VolumeId volumeId, ReplicaId replicaId) implements Difference {}

    /** The node has an in-sync replica of a faulted volume, as when a disk has been mounted again. */
    @TypeName("returned-replica")
    record ReturnedReplica(VolumeId volumeId, ReplicaId replicaId) implements Difference {}

    /** The node runs processes for an attachment that is not the volume's. */
    @TypeName("stray-processes")
    record StrayProcesses(VolumeId volumeId, AttachmentId attachmentId) implements Difference {}
}
