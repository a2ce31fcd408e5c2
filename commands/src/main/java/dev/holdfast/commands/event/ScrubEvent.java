package dev.holdfast.commands.event;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.scrub.Evidence;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events of scrubs, and of the damage that they find. Offsets are those that a client of the volume or of the snapshot sees. */
public sealed interface ScrubEvent extends Event {
    /** A {@code scheduled} scrub goes on {@code fromBytes}, where an earlier one stopped. A {@code bytesPerSecond} of 0 is no limit. */
    @TypeName("scrub.requested")
    record ScrubRequested(
            boolean scheduled,
            Size fromBytes,
            long bytesPerSecond,
            @Nullable Placement prefer) implements ScrubEvent {}

    /** One that first needs a new engine gives way to another, once that engine runs. */
    @TypeName("internal.scrub.round-started")
    record RoundStarted(int number) implements ScrubEvent {}

    /** It is {@code whole} if no replica was missing from the comparison. */
    @TypeName("internal.scrub.round-finished")
    record RoundFinished(Size reachedBytes, Size hashedBytes, Size fetchedBytes, boolean whole) implements ScrubEvent {}

    /** Without a {@code snapshot}, the damage was in the volume itself. {@code ranges} may cover more than {@code mendedBytes}. */
    @TypeName("scrub.damage-mended")
    record DamageMended(
            ReplicaId replicaId,
            NodeRef node,
            @Nullable SnapshotName snapshot,
            List<ByteRange> ranges,
            Size mendedBytes,
            Evidence evidence)
            implements ScrubEvent {}

    /** Nothing shows which bytes are right, so none were overwritten. */
    @TypeName("scrub.damage-left")
    record DamageLeft(@Nullable SnapshotName snapshot, List<ByteRange> ranges) implements ScrubEvent {}

    /** {@code fetchedBytes} are the hashes and the data that the engine read from the replicas, to compare them. */
    @TypeName("scrub.completed")
    record ScrubCompleted(Size hashedBytes, Size fetchedBytes, Size mendedBytes, Size disputedBytes)
            implements ScrubEvent {}

    /** The replicas of a snapshot differ, or contradict a stored hash. It takes a scrub to tell where. Each list of {@code witnesses} has the replicas that held one version of the snapshot, which that scrub has to see. It may be empty. */
    @TypeName("volume.damage-suspected")
    record DamageSuspected(SnapshotName snapshot, List<List<ReplicaId>> witnesses) implements ScrubEvent {}

    /** A scrub has since compared every replica, and has mended the damage or put it in dispute. */
    @TypeName("volume.suspicion-ended")
    record SuspicionEnded() implements ScrubEvent {}

    /** Exactly these ranges are now in dispute. */
    @TypeName("volume.disputes-changed")
    record DisputesChanged(List<ByteRange> ranges) implements ScrubEvent {}
}
