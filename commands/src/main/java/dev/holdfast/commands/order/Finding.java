package dev.holdfast.commands.order;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.TypeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Trouble that an agent sees with an attachment that it runs. The agent repeats it for as long as it holds. */
public sealed interface Finding {
    VolumeId volumeId();

    AttachmentId attachmentId();

    /** The epoch of the last engine that the agent started for the attachment. */
    Epoch epoch();

    /** The engine needs a new epoch, which the client will not notice. Without a {@code cause}, it has died or hung. */
    @TypeName("engine-lost")
    record EngineLost(
            VolumeId volumeId,
            AttachmentId attachmentId,
            Epoch epoch,
            @Nullable Cause cause) implements Finding {
        /** Why an engine that still runs cannot go on. */
        public enum Cause {
            /** Its connections have ended, and it cannot tell whether the replicas are to blame. */
            DISCONNECTED,
            /** 0.3.0 started it. */
            OUTDATED
        }
    }

    /** The frontend has died or hangs, so the client has seen errors. */
    @TypeName("frontend-lost")
    record FrontendLost(VolumeId volumeId, AttachmentId attachmentId, Epoch epoch) implements Finding {}

    /** Replicas of the engine have failed. */
    @TypeName("replicas-failed")
    record ReplicasFailed(VolumeId volumeId, AttachmentId attachmentId, Epoch epoch, List<Fault> faults)
            implements Finding {}

    /**
     * The servers or disks of these replicas do not answer at all. Unlike a missing export, that means something even while the engine is
     * being replaced. While the engine is {@code holding} I/O, it would rather wait than go on with no replica.
     */
    @TypeName("replicas-silent")
    record ReplicasSilent(
            VolumeId volumeId, AttachmentId attachmentId, Epoch epoch, List<ReplicaId> replicaIds, boolean holding)
            implements Finding {}
}
