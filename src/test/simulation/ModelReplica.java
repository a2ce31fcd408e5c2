package simulation;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Version;
import dev.holdfast.engine.state.StateRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A replica's file: a few blocks, each holding the number of the write that last reached it, behind a volatile cache. */
final class ModelReplica {
    static final int BLOCKS = 3;

    ReplicaStamp stamp;
    long[] cached = new long[BLOCKS];
    long[] durable = new long[BLOCKS];
    /** What each snapshot reads as. */
    final Map<SnapshotId, long[]> frozen = new HashMap<>();

    /** This epoch's exports, oldest first. Each but the first starts after the snapshot that it is named for. */
    final List<String> exports = new ArrayList<>();

    /** What it serves outside an engine, by the export's name: a snapshot, or else null. */
    final Map<String, SnapshotId> shares = new HashMap<>();

    /** The snapshots that it serves to this epoch's engine, by the export's name. */
    final Map<String, SnapshotId> snapshotExports = new HashMap<>();

    /** What a crash may leave of the snapshots that have been written to since their last flush. */
    final Map<SnapshotId, long[]> unflushed = new HashMap<>();

    final Map<SnapshotId, long[]> storedHashes = new HashMap<>();
    /** Its last report for a scrub. */
    byte[] report = {};
    /** Its state record, or null. */
    byte[] record;

    long[] prepared;
    boolean open;
    Epoch exportEpoch;
    Version openedBy;

    /** Its disk fails every write and flush. */
    boolean broken;

    ModelReplica(ReplicaStamp stamp) {
        this.stamp = stamp;
    }

    /** A write through an older export also shows in the snapshots that were added over it. */
    void wroteThrough(Endpoint endpoint) {
        exports.subList(exports.indexOf(endpoint.export()) + 1, exports.size())
                .forEach(later -> frozen.put(new SnapshotId(later), cached.clone()));
    }

    /** {@code base} may be null. */
    boolean has(SnapshotId snapshot, SnapshotId base) {
        return stamp.snapshots().contains(snapshot)
                && (base == null || stamp.snapshots().contains(base));
    }

    /** The blocks in the layers above the base, up to the snapshot. Without a base, that is all. A later base leaves no such layer. */
    List<Integer> writtenSince(SnapshotId base, SnapshotId snapshot) {
        return IntStream.range(0, BLOCKS)
                .filter(block -> base == null
                        || (stamp.snapshots().indexOf(base) < stamp.snapshots().indexOf(snapshot)
                                && frozen.get(base)[block] != frozen.get(snapshot)[block]))
                .boxed()
                .toList();
    }

    Optional<StateRecord> stateRecord() {
        return Optional.ofNullable(record).flatMap(StateRecord::parse);
    }

    void exportSnapshots(Order.ExportSnapshots order) {
        order.snapshots()
                .forEach(snapshot -> snapshotExports.put(
                        Endpoint.snapshotExportName(order.replicaId(), order.epoch(), snapshot), snapshot));
    }

    boolean isReport(Endpoint endpoint) {
        return Endpoint.reportExportName(stamp.replicaId(), exportEpoch).equals(endpoint.export());
    }

    void withdrawOlderExports() {
        snapshotExports.clear();
        exports.subList(0, Math.max(0, exports.size() - 1)).clear();
    }

    void conformTo(Shape shape) {
        if (stamp.isPreparedFor(shape.revertId())) {
            cached = prepared.clone();
            flush();
        }
        stamp = stamp.conformedTo(shape);
    }

    /** What a crash would leave, once it has taken on the shape. */
    long[] durableAs(OperationId revert) {
        return stamp.isPreparedFor(revert) ? prepared : durable;
    }

    void flush() {
        durable = cached.clone();
    }

    /** Some unflushed blocks had reached the disk, and the others are gone. */
    void loseServer(World world) {
        for (int block = 0; block < BLOCKS; block++) {
            durable[block] = world.chance(0.5) ? cached[block] : durable[block];
        }
        cached = durable.clone();
        unflushed.forEach(
                (snapshot, old) -> frozen.computeIfPresent(snapshot, (id, now) -> world.chance(0.5) ? old : now));
        unflushed.clear();
        shares.clear();
        open = false;
        exportEpoch = null;
    }

    @Override
    public String toString() {
        return stamp + " " + Arrays.toString(cached) + " open=" + open + " export=" + exportEpoch;
    }
}
