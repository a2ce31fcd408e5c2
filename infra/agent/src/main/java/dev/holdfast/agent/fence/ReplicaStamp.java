package dev.holdfast.agent.fence;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.value.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a replica's directory says about itself.
 *
 * @param layers the names of its qcow2 files, oldest first. This is the chain, whatever their headers say.
 * @param dirtyFor the attachment whose writes may be unflushed, or null if the last export ended with a confirmed flush
 * @param history absent for a replica that has only ever had one layer of one size
 */
public record ReplicaStamp(
        ClusterId clusterId,
        VolumeId volumeId,
        ReplicaId replicaId,
        Size sizeBytes,
        List<String> layers,
        @Nullable AttachmentId dirtyFor,
        @Nullable History history) {
    public static final String FIRST_LAYER = layerName(0);

    /**
     * @param snapshots what each layer but the top one holds
     * @param mayGrowTo the largest size that an expansion has been prepared for
     * @param revertId the last revert that was carried out
     */
    public record History(
            List<SnapshotId> snapshots,
            @Nullable Size mayGrowTo,
            @Nullable OperationId revertId,
            @Nullable Prepared prepared) {
        static final History NONE = new History(List.of(), null, null, null);
    }

    /** The top layer that the revert will put in use, if it is decided. */
    public record Prepared(OperationId revertId, String layer) {}

    public ReplicaStamp {
        layers = List.copyOf(layers);
    }

    public static ReplicaStamp fresh(ClusterId cluster, Order.Making order) {
        List<SnapshotId> snapshots = order instanceof Order.FetchLayers fetch
                ? fetch.layers().stream().map(Outcome.Layer::snapshotId).toList()
                : List.of();
        List<String> layers = IntStream.rangeClosed(0, snapshots.size())
                .mapToObj(ReplicaStamp::layerName)
                .toList();
        Shape shape = order.shape();
        return new ReplicaStamp(cluster, order.volumeId(), order.replicaId(), shape.sizeBytes(), layers, null, null)
                .with(layers, new History(snapshots, null, shape.revertId(), null));
    }

    public boolean isOf(ClusterId cluster, VolumeId volume, ReplicaId replica) {
        return clusterId.equals(cluster) && volumeId.equals(volume) && replicaId.equals(replica);
    }

    public ReplicaStamp dirty(AttachmentId attachment) {
        return new ReplicaStamp(clusterId, volumeId, replicaId, sizeBytes, layers, attachment, history);
    }

    /** Only for a replica whose export has been withdrawn and whose flush has then been confirmed. */
    public ReplicaStamp flushed() {
        return new ReplicaStamp(clusterId, volumeId, replicaId, sizeBytes, layers, null, history);
    }

    public List<SnapshotId> snapshots() {
        return past().snapshots();
    }

    public Optional<Prepared> prepared() {
        return Optional.ofNullable(past().prepared());
    }

    public Size largestSize() {
        return Objects.requireNonNullElse(past().mayGrowTo(), sizeBytes);
    }

    /** Every file that it needs. */
    public List<String> files() {
        return Stream.concat(layers.stream(), prepared().map(Prepared::layer).stream())
                .toList();
    }

    public String freeLayer() {
        return IntStream.iterate(0, next -> next + 1)
                .mapToObj(ReplicaStamp::layerName)
                .filter(name -> !files().contains(name))
                .findFirst()
                .orElseThrow();
    }

    /** Why it cannot take on the shape. */
    Optional<String> objectionTo(Shape shape) {
        OperationId revert = shape.revertId();
        if (sizeBytes.exceeds(shape.sizeBytes()) || shape.sizeBytes().exceeds(largestSize())) {
            return Optional.of("%s has %d bytes, not %d."
                    .formatted(replicaId, sizeBytes.bytes(), shape.sizeBytes().bytes()));
        }
        return revert == null || revert.equals(past().revertId()) || isPreparedFor(revert)
                ? Optional.empty()
                : Optional.of(replicaId + " has had no part in the revert " + revert + ".");
    }

    /** That shape if it can take it on, and otherwise its own. */
    public Shape shapeNearest(Shape wanted) {
        return objectionTo(wanted).isEmpty() ? wanted : new Shape(sizeBytes, past().revertId());
    }

    /** A check may have been ordered before an expansion, and be carried out after it. */
    boolean passesFor(Size size) {
        return past().mayGrowTo() == null ? size.equals(sizeBytes) : !size.exceeds(largestSize());
    }

    public boolean isPreparedFor(@Nullable OperationId revert) {
        return prepared().filter(ready -> ready.revertId().equals(revert)).isPresent();
    }

    /** A revert that was prepared and is not in the shape has been given up. */
    public ReplicaStamp conformedTo(Shape shape) {
        boolean reverts = isPreparedFor(shape.revertId());
        List<String> next = new ArrayList<>(layers);
        if (reverts) {
            next.set(next.size() - 1, prepared().orElseThrow().layer());
        }
        return new ReplicaStamp(clusterId, volumeId, replicaId, shape.sizeBytes(), layers, dirtyFor, history)
                .with(
                        next,
                        new History(
                                snapshots(), past().mayGrowTo(), reverts ? shape.revertId() : past().revertId(), null));
    }

    public ReplicaStamp allowedToGrowTo(Size size) {
        return size.exceeds(largestSize())
                ? with(layers, new History(snapshots(), size, past().revertId(), past().prepared()))
                : this;
    }

    public ReplicaStamp preparedFor(OperationId revert, String layer) {
        return with(
                layers, new History(snapshots(), past().mayGrowTo(), past().revertId(), new Prepared(revert, layer)));
    }

    /** The top layer becomes the snapshot's, under a new one. */
    public ReplicaStamp frozenAs(SnapshotId snapshot, String top) {
        return withChain(
                Stream.concat(layers.stream(), Stream.of(top)).toList(),
                Stream.concat(snapshots().stream(), Stream.of(snapshot)).toList());
    }

    /** The snapshot's layer and the next have become one, and {@code emptied} is the one of the two that is gone. */
    public ReplicaStamp merged(SnapshotId snapshot, String emptied) {
        return withChain(
                layers.stream().filter(layer -> !layer.equals(emptied)).toList(),
                snapshots().stream().filter(other -> !other.equals(snapshot)).toList());
    }

    private ReplicaStamp withChain(List<String> nextLayers, List<SnapshotId> snapshots) {
        return with(nextLayers, new History(snapshots, past().mayGrowTo(), past().revertId(), past().prepared()));
    }

    private ReplicaStamp with(List<String> nextLayers, History next) {
        History stored = next.equals(History.NONE) ? null : next;
        return new ReplicaStamp(clusterId, volumeId, replicaId, sizeBytes, nextLayers, dirtyFor, stored);
    }

    private History past() {
        return history == null ? History.NONE : history;
    }

    private static String layerName(int number) {
        return "layer-" + number + ".qcow2";
    }
}
