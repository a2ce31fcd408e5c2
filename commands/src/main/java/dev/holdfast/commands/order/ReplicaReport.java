package dev.holdfast.commands.order;

import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.snapshot.Shape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node says of a replica with its answer to an order.
 *
 * @param serial what the replica's files are now marked with. It rises with each order that changes them, so a copy from
 *     before this answer has a lower one.
 * @param unflushed the order found the files as they are while a client writes, and no server had them open. They are
 *     from a crash, or are a copy that was taken during an attachment, and nothing on the node tells which.
 * @param contents present only if the files have failed their check. They may then be a copy from any earlier time.
 * @param drops from its state record, if that is readable and no engine before the order's epoch can change it any more
 */
public record ReplicaReport(
        long serial,
        boolean unflushed,
        @Nullable Contents contents,
        @Nullable Drops drops) {
    /** {@code snapshots} are oldest first. */
    public record Contents(Shape shape, List<SnapshotId> snapshots) {}

    public ReplicaReport(long serial, boolean unflushed) {
        this(serial, unflushed, null, null);
    }

    public ReplicaReport(long serial, boolean unflushed, @Nullable Contents contents) {
        this(serial, unflushed, contents, null);
    }

    public ReplicaReport with(@Nullable Drops stored) {
        return new ReplicaReport(serial, unflushed, contents, stored);
    }
}
