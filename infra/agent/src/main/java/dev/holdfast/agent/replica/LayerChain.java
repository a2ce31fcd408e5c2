package dev.holdfast.agent.replica;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.file.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A replica's layers, as files and as block nodes. The first layer's node has the replica's own name, so a replica that
 * has no other is opened as every release opens it. Any other replica has a mark for as long as it is open.
 */
record LayerChain(ReplicaDirectory directory, ReplicaStamp stamp) {
    static String markOf(ReplicaId replica) {
        return replica + "-open";
    }

    /** Those of a merge of a closed replica. They must not make it look open, which would hide that it has lost writes. */
    static String idlePrefix(ReplicaId replica) {
        return replica.value().replaceFirst("^rep", "mrg");
    }

    ReplicaId replica() {
        return stamp.replicaId();
    }

    boolean isPlain() {
        return stamp.layers().equals(List.of(ReplicaStamp.FIRST_LAYER));
    }

    int top() {
        return stamp.layers().size() - 1;
    }

    String layer(int index) {
        return stamp.layers().get(index);
    }

    Path file(int index) {
        return directory.path().resolve(layer(index));
    }

    /** From the oldest up to that one. */
    List<Path> files(int last) {
        return IntStream.rangeClosed(0, last).mapToObj(this::file).toList();
    }

    int indexOf(SnapshotId snapshot) {
        return stamp.snapshots().indexOf(snapshot);
    }

    int requireIndexOf(SnapshotId snapshot) throws OrderFailedException {
        if (indexOf(snapshot) < 0) {
            throw new OrderFailedException(FailureCode.MISSING, snapshot + " has just been deleted.");
        }
        return indexOf(snapshot);
    }

    String node(int index) {
        return nodeOf(layer(index));
    }

    String idleNode(int index) {
        return idlePrefix(replica()) + numberOf(layer(index));
    }

    /** Lies over a layer while a merge grows it. */
    String growthNode() {
        return idlePrefix(replica()) + "g";
    }

    String topNode() {
        return node(top());
    }

    /** A merge writes out the zeroes that a layer only notes, so zeroes are looked for. */
    void addNodes(Qmp qmp, IntFunction<String> node) throws IOException {
        for (int index = 0; index <= top(); index++) {
            if (!qmp.hasNode(node.apply(index))) {
                Map<String, Object> options = new HashMap<>(Map.of(
                        "driver",
                        "qcow2",
                        "node-name",
                        node.apply(index),
                        "discard",
                        "unmap",
                        "detect-zeroes",
                        "unmap"));
                options.put(
                        "file", Map.of("driver", "file", "filename", file(index).toString(), "discard", "unmap"));
                options.put("backing", index == 0 ? null : node.apply(index - 1));
                qmp.call("blockdev-add", options);
            }
        }
    }

    LayerChain restamp(ReplicaStamp next) throws IOException {
        if (!next.equals(stamp)) {
            directory.restamp(next);
        }
        return new LayerChain(directory, next);
    }

    /** Makes the top layer the snapshot's, under a new and empty one. */
    LayerChain freeze(SnapshotId snapshot) throws IOException {
        Path file = freeFile();
        try {
            Qcow2.createOver(file, stamp.sizeBytes(), layer(top()));
            DurableFile.sync(file);
        } catch (IOException | UnusableException e) {
            Files.deleteIfExists(file);
            throw e;
        }
        return restamp(stamp.frozenAs(snapshot, file.getFileName().toString()));
    }

    /** Only once {@link LayerMerger#stop} has cleared away what a change that was cut short may have left under that name. */
    Path freeFile() {
        return directory.path().resolve(stamp.freeLayer());
    }

    /** What a scrub has stored of the snapshot. */
    Path hashesFile(SnapshotId snapshot) {
        return directory.path().resolve(hashesName(snapshot));
    }

    static String hashesName(SnapshotId snapshot) {
        return snapshot + ".hashes";
    }

    /** Between a scrub's hashing and its storing. */
    Path reportFile() {
        return directory.path().resolve("scrub.report");
    }

    /** The layers that the stamp does not name, which a change has replaced or never got to use, and the hashes of snapshots that are gone. */
    List<Path> strays() throws IOException {
        List<String> named = Stream.concat(
                        stamp.files().stream(), stamp.snapshots().stream().map(LayerChain::hashesName))
                .toList();
        return Directories.list(directory.path()).stream()
                .filter(file -> file.getFileName().toString().matches("layer-\\d+\\.qcow2|.*\\.hashes")
                        && !named.contains(file.getFileName().toString()))
                .toList();
    }

    String nodeOf(String layer) {
        return layer.equals(ReplicaStamp.FIRST_LAYER) ? replica().value() : replica() + numberOf(layer);
    }

    Outcome.Layered describe(@Nullable Endpoint endpoint) throws IOException {
        List<Size> used = Qcow2.usage(files(top()));
        return new Outcome.Layered(
                IntStream.range(0, top())
                        .mapToObj(index -> new Outcome.Layer(stamp.snapshots().get(index), used.get(index)))
                        .toList(),
                endpoint,
                new Outcome.Usage(used.subList(0, top()).stream().reduce(Size.ZERO, Size::plus), used.get(top())));
    }

    private static String numberOf(String layer) {
        return "-" + layer.replaceAll("^layer-|\\.qcow2$", "");
    }
}
