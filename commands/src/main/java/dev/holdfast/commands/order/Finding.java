package dev.holdfast.commands.order;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.TypeName;
import java.util.List;

/** Trouble that an agent sees with an attachment that it runs. The agent repeats it for as long as it holds. */
public sealed interface Finding {
    VolumeId volumeId();

    AttachmentId attachmentId();

    /** The epoch of the last engine that the agent started for the attachment. */
    Epoch epoch();

    /** The engine is gone, and a new one can take its place unnoticed. */
    @TypeName("engine-lost")
    record EngineLost(VolumeId volumeId, AttachmentId attachmentId, Epoch epoch) implements Finding {}

    /** The frontend or the gate died, so the client has seen errors. */
    @TypeName("frontend-lost")
    record FrontendLost(VolumeId volumeId, AttachmentId attachmentId, Epoch epoch) implements Finding {}

    /** Replicas of the engine, or the target of its copy, have failed. */
    @TypeName("replicas-failed")
    record ReplicasFailed(VolumeId volumeId, AttachmentId attachmentId, Epoch epoch, List<Fault> faults)
            implements Finding {}

    /**
     * The servers or disks of these replicas do not answer at all. Unlike a missing export, that means something even while the engine is
     * being replaced.
     */
    @TypeName("replicas-silent")
    record ReplicasSilent(VolumeId volumeId, AttachmentId attachmentId, Epoch epoch, List<ReplicaId> replicaIds)
            implements Finding {}
}
