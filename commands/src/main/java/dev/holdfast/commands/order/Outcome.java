package dev.holdfast.commands.order;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.scrub.Evidence;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An agent's answer to an {@link Order}. */
public sealed interface Outcome {
    @TypeName("done")
    record Done() implements Outcome {}

    @TypeName("exported")
    record Exported(Endpoint endpoint) implements Outcome {}

    /** {@code uri} is absent when there is no frontend, and has {@code clientBytes} if the node says so. {@code faults} are those of earlier epochs. */
    @TypeName("started")
    record Started(
            @Nullable String uri,
            List<Fault> faults,
            @Nullable Size clientBytes) implements Outcome {}

    /** {@code clean} means that a flush of everything written was confirmed, and no failed write left the replicas different; or that nothing was ever started. {@code drops} are absent if the engine could not say. */
    @TypeName("stopped")
    record Stopped(
            boolean clean, List<Fault> faults, @Nullable Drops drops) implements Outcome {
        public Stopped(boolean clean, List<Fault> faults) {
            this(clean, faults, null);
        }
    }

    /** The engine drops no more replicas by itself. */
    @TypeName("revoked")
    record Revoked(Drops drops) implements Outcome {}

    /**
     * What a repair has done.
     *
     * @param copiedBytes what differed and was written, on all replicas together
     * @param disputed where the members differ with no majority, although no write is in doubt. The target has the bytes of one of them.
     */
    @TypeName("copied")
    record Copied(Size comparedBytes, Size copiedBytes, List<ByteRange> disputed) implements Outcome {}

    /**
     * What a round of a scrub has done.
     *
     * @param unconfirmed where the reports on a snapshot did not all agree
     * @param overruled where the preferred replica has won against a stored hash
     */
    @TypeName("scrubbed")
    record Scrubbed(
            ByteRange compared,
            Size hashedBytes,
            Size fetchedBytes,
            List<Mended> mended,
            List<Undecided> undecided,
            List<ByteRange> unconfirmed,
            List<ByteRange> overruled)
            implements Outcome {}

    /** Snapshots with the same bytes have the same {@code digest}. One is {@code damaged} if it contradicts a stored hash, or cannot be read. */
    @TypeName("checked")
    record Checked(String digest, boolean damaged) implements Outcome {}

    /** The target lists the backup. */
    @TypeName("uploaded")
    record Uploaded(Size uploadedBytes, Instant takenAt) implements Outcome {}

    /** If {@code postponed}, some space has to stay until a running backup or restore has ended. */
    @TypeName("cleaned-up")
    record CleanedUp(Size freedBytes, boolean postponed) implements Outcome {}

    /** Without a snapshot, it is about the volume itself. */
    record Mended(
            ReplicaId replicaId,
            @Nullable SnapshotId snapshotId,
            Evidence evidence,
            List<ByteRange> ranges,
            Size sizeBytes) {}

    record Undecided(@Nullable SnapshotId snapshotId, List<ByteRange> ranges) {}

    /** The replica's snapshots, oldest first, and where what was asked for is served, if it is. An agent of 0.3.0 sends no usage. */
    @TypeName("layered")
    record Layered(
            List<Layer> layers,
            @Nullable Endpoint endpoint,
            @Nullable Usage usage) implements Outcome {}

    /** What a replica's snapshots hold together, and what one more would add. */
    record Usage(Size snapshotBytes, Size topBytes) {}

    /** {@code usedBytes} is what the snapshot's file takes on the disk. */
    record Layer(SnapshotId snapshotId, Size usedBytes) {}

    /** The order was not carried out, and repeating it would not help. {@code faults} names the replicas to blame, if any. */
    @TypeName("failed")
    record Failed(FailureCode code, String detail, List<Fault> faults) implements Outcome {
        public static Failed because(FailureCode code, String detail) {
            return new Failed(code, detail, List.of());
        }
    }
}
