package dev.holdfast.commands.event;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events by which content gets from one volume to another, or to or from a client. */
public sealed interface TransferEvent extends Event {
    /** The snapshot is to be read: into the volume {@code cloneId}, or else by a client. */
    @TypeName("snapshot.read-requested")
    record ReadRequested(
            SnapshotId snapshotId,
            SnapshotName name,
            @Nullable VolumeId cloneId) implements TransferEvent {}

    /** What one replica holds of the snapshot that is to be read. */
    @TypeName("internal.transfer.snapshot-checked")
    record SnapshotChecked(ReplicaId replicaId, String digest, boolean damaged) implements TransferEvent {}

    /** The replica that serves the operation, and has to be told to stop. */
    @TypeName("internal.transfer.server-chosen")
    record ServerChosen(Placement replica) implements TransferEvent {}

    @TypeName("internal.transfer.served")
    record TransferServed(
            Endpoint endpoint,
            Size sizeBytes,
            @Nullable VolumeId cloneId,
            @Nullable ContentDigest digest) implements TransferEvent {}

    /** A rebuild's source serves the files of these snapshots. */
    @TypeName("internal.transfer.layers-served")
    record LayersServed(Endpoint endpoint, List<Outcome.Layer> layers) implements TransferEvent {}

    /** The client is still there. */
    @TypeName("internal.transfer.renewed")
    record TransferRenewed() implements TransferEvent {}

    /** The reader or writer has done all that it meant to. */
    @TypeName("internal.transfer.finished")
    record TransferFinished() implements TransferEvent {}

    /** The original stops serving a clone that has not said that it is done. */
    @TypeName("internal.transfer.broken-off")
    record TransferBrokenOff(VolumeId cloneId, Reason reason) implements TransferEvent {}

    /** Where a new volume's replicas read their content. */
    @TypeName("internal.transfer.source-supplied")
    record SourceSupplied(Endpoint endpoint, @Nullable ContentDigest digest) implements TransferEvent {}

    /** A clone needs its original no more: it is {@code filled}, or else given up for the {@code reason}. */
    @TypeName("internal.transfer.source-released")
    record SourceReleased(
            VolumeId originalId, boolean filled, @Nullable Reason reason) implements TransferEvent {}
}
