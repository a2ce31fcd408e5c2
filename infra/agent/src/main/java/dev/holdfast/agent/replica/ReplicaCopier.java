package dev.holdfast.agent.replica;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.fence.FenceVerdict;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.qemu.ImageCopy;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Makes the replicas that start with content from another node or a backup. Each is made aside, and appears whole or not at all. */
record ReplicaCopier(
        Admission admission, Replicas replicas, CopyTracker copies, LayerDigests digests, BackupOrders backups) {
    Step begin(Delivery delivery, Order.Making order) throws IOException, OrderFailedException {
        Step done = new Step.Answer(new Outcome.Done());
        if (!(admit(delivery, order) instanceof FenceVerdict.Proceed proceed)) {
            return done;
        }
        ReplicaStamp stamp = requireNonNull(proceed.stamp());
        ReplicaDirectory place = replicas.placeFor(order);
        Path draft = place.draft();
        return new Step.Staged(
                wanted -> {
                    if (order instanceof Order.FetchLayers fetch) {
                        fetch(fetch, stamp, draft, wanted);
                    } else if (order instanceof Order.RestoreReplica restore) {
                        backups.restore(delivery, restore, draft.resolve(ReplicaStamp.FIRST_LAYER), wanted);
                    } else {
                        fill((Order.FillReplica) order, draft.resolve(ReplicaStamp.FIRST_LAYER), wanted);
                    }
                },
                () -> {
                    if (admit(delivery, order) instanceof FenceVerdict.Proceed) {
                        place.createFrom(draft, stamp);
                    }
                    return done;
                },
                () -> {
                    copies.forget(((Order.Lengthy) order).operationId());
                    Directories.remove(draft);
                });
    }

    static void require(Optional<String> trouble) throws OrderFailedException {
        if (trouble.isPresent()) {
            throw new OrderFailedException(trouble.get());
        }
    }

    private FenceVerdict admit(Delivery delivery, Order.Making order) throws IOException, OrderFailedException {
        return admission.admit(delivery, Observed.replica(replicas.stampOf(order.replicaId()), false, null));
    }

    private void fill(Order.FillReplica order, Path layer, BooleanSupplier wanted)
            throws IOException, OrderFailedException {
        Size size = order.shape().sizeBytes();
        Qcow2.create(layer, size);
        List<String> arguments = new ArrayList<>(Qcow2.allowsDirectIo(layer) ? List.of("-t", "none", "-W") : List.of());
        arguments.addAll(arguments(order.source(), requireNonNull(order.source().export()), "qcow2", layer, 0));
        require(new ImageCopy(wanted, done -> copies.measureShare(order.operationId(), done, size))
                .into(layer, arguments));
        ContentDigest expected = order.digest();
        if (expected != null
                && !digests.of(
                                List.of(layer),
                                List.of(layer.resolveSibling("no-hashes")),
                                null,
                                expected.sizeBytes(),
                                wanted,
                                reached -> {})
                        .digest()
                        .equals(expected.value())) {
            throw new OrderFailedException(
                    FailureCode.DIFFERS,
                    "The copy differs from the snapshot as it was checked, so one of the two disks has damaged it.");
        }
    }

    /** A snapshot's file is copied as it is, since what a reader sees of a layer does not tell a hole from written zeroes. */
    private void fetch(Order.FetchLayers order, ReplicaStamp stamp, Path draft, BooleanSupplier wanted)
            throws IOException, OrderFailedException {
        Size whole = order.layers().stream().map(Outcome.Layer::usedBytes).reduce(new Size(1), Size::plus);
        long fetchedBytes = 0;
        String below = "";
        for (int index = 0; index < order.layers().size(); index++) {
            Outcome.Layer layer = order.layers().get(index);
            Path file = draft.resolve(stamp.layers().get(index));
            String export = TransferExports.exportOf(order.source(), layer.snapshotId());
            makeRoomFor(order.source(), export, file);
            long before = fetchedBytes;
            ImageCopy copy = new ImageCopy(
                    wanted,
                    done -> copies.measureShare(
                            order.operationId(),
                            ((double) before + done * (double) layer.usedBytes().bytes()) / (double) whole.bytes(),
                            whole));
            require(copy.into(file, arguments(order.source(), export, "raw", file, copies.limitBytesPerSecond())));
            Qcow2.nameBacking(file, below);
            DurableFile.sync(file);
            fetchedBytes += layer.usedBytes().bytes();
            below = stamp.layers().get(index);
        }
        fetchHashes(order, draft, wanted);
        Path top = draft.resolve(stamp.layers().get(order.layers().size()));
        if (below.isEmpty()) {
            Qcow2.create(top, stamp.sizeBytes());
        } else {
            Qcow2.createOver(top, stamp.sizeBytes(), below);
        }
        DurableFile.sync(top);
    }

    /** They show a later scrub whether the source was sound, even once it is gone. */
    private static void fetchHashes(Order.FetchLayers order, Path draft, BooleanSupplier wanted)
            throws IOException, OrderFailedException {
        Set<String> served;
        try {
            served = Nbd.exports(Nbd.Peer.of(order.source()), Deadline.in(Duration.ofSeconds(10)));
        } catch (IOException e) {
            throw new OrderFailedException("Cannot list the source's exports: " + Log.describe(e));
        }
        for (Outcome.Layer layer : order.layers()) {
            String export = TransferExports.exportOf(order.source(), layer.snapshotId()) + TransferExports.HASHES;
            Path file = draft.resolve(LayerChain.hashesName(layer.snapshotId()));
            if (served.contains(export)) {
                makeRoomFor(order.source(), export, file);
                require(new ImageCopy(wanted, done -> {})
                        .into(file, arguments(order.source(), export, "raw", file, 0)));
            }
        }
    }

    private static void makeRoomFor(Endpoint source, String export, Path file) throws OrderFailedException {
        try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
            sparse.setLength(Nbd.size(Nbd.Peer.of(source), export, Deadline.in(Duration.ofSeconds(10)))
                    .bytes());
        } catch (IOException e) {
            throw new OrderFailedException("Cannot copy " + export + ": " + Log.describe(e));
        }
    }

    private static List<String> arguments(
            Endpoint source, String export, String format, Path file, long limitBytesPerSecond) throws IOException {
        List<String> arguments = new ArrayList<>(NbdTls.arguments(source));
        if (limitBytesPerSecond > 0) {
            arguments.addAll(List.of("-r", Long.toString(limitBytesPerSecond)));
        }
        arguments.addAll(
                List.of("--target-is-zero", "-f", "raw", "-O", format, NbdTls.image(source, export), file.toString()));
        return arguments;
    }
}
