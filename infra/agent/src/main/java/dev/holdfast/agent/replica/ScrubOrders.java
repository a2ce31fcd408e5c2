package dev.holdfast.agent.replica;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.engine.EngineProcess;
import dev.holdfast.agent.engine.EngineProcesses;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.engine.hash.HashReport;
import dev.holdfast.engine.hash.StoredHashes;
import dev.holdfast.host.hash.ChunkHasher;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Base64;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/** Carries out a replica's part in a scrub, and in the check of a snapshot. The node's engine does the hashing, a batch at a time. */
record ScrubOrders(
        Admission admission, Replicas replicas, LayerOrders layers, EngineProcesses engines, CopyTracker copies) {
    private static final Step DONE = new Step.Answer(new Outcome.Done());
    private static final int BATCHES_A_SECOND = 4;

    Step hash(Delivery delivery, Order.HashReplica order) throws IOException, OrderFailedException {
        LayerChain chain = admit(delivery, order);
        Path draft = chain.directory().draft();
        Path report = draft.resolve("report");
        return new Step.Staged(
                wanted -> writeReport(order, chain, report, wanted),
                () -> {
                    layers.exportSnapshots(delivery, order.exportOrder());
                    NbdExports exports = replicas.serverOf(order.replicaId())
                            .orElseThrow(() -> new IOException("Its server has just died."));
                    exports.serveReport(order.replicaId(), order.epoch(), report);
                    if (!order.snapshots().isEmpty()) {
                        Files.move(report, chain.reportFile(), StandardCopyOption.ATOMIC_MOVE);
                    }
                    return DONE;
                },
                () -> {
                    copies.forget(order.operationId());
                    Directories.remove(draft);
                });
    }

    Step store(Delivery delivery, Order.StoreHashes order) throws IOException, OrderFailedException {
        LayerChain chain = admit(delivery, order);
        if (Files.exists(chain.reportFile())) {
            try (FileChannel report = FileChannel.open(chain.reportFile())) {
                StoredHashes.store(
                        order,
                        report.map(FileChannel.MapMode.READ_ONLY, 0, report.size()),
                        order.snapshots().stream()
                                .map(chain::hashesFile)
                                .map(StoredHashes::new)
                                .toList());
            } catch (IOException e) {
                throw new OrderFailedException("The hashes cannot be stored: " + Log.describe(e));
            }
            Files.delete(chain.reportFile());
        }
        return DONE;
    }

    Step check(Delivery delivery, Order.CheckSnapshot order) throws IOException, OrderFailedException {
        LayerChain chain = admit(delivery, order);
        SnapshotId snapshot = order.snapshot().snapshotId();
        Size size = order.snapshot().sizeBytes();
        Integer since = order.since() == null ? null : chain.requireIndexOf(order.since());
        return new Step.Background(wanted -> {
            try {
                return new LayerDigests(engines)
                        .of(
                                chain.files(chain.indexOf(snapshot)),
                                chain.stamp().snapshots().stream()
                                        .map(chain::hashesFile)
                                        .toList(),
                                since,
                                size,
                                wanted,
                                reached -> copies.measure(order.operationId(), reached, size));
            } finally {
                copies.forget(order.operationId());
            }
        });
    }

    private LayerChain admit(Delivery delivery, Order.OnReplica order) throws IOException, OrderFailedException {
        Observed seen = replicas.observe(order.replicaId());
        admission.admit(delivery, seen);
        return replicas.sound(requireNonNull(seen.stamp()));
    }

    private void writeReport(Order.HashReplica order, LayerChain chain, Path file, BooleanSupplier wanted)
            throws IOException, OrderFailedException {
        EngineProcess engine = engines.ensure();
        Size size = chain.stamp().sizeBytes();
        long from = order.fromBytes().bytes() - order.fromBytes().bytes() % ChunkHasher.CHUNK_BYTES;
        Size reached = new Size(from);
        Size hashed = Size.ZERO;
        CRC32C checksum = new CRC32C();
        int entryBytes = 0;
        try (RandomAccessFile report = new RandomAccessFile(file.toFile(), "rw")) {
            report.setLength(HashReport.BYTES);
            while (size.exceeds(reached) && entryBytes < HashReport.ENOUGH_ENTRY_BYTES) {
                LayerDigests.requireWanted(wanted);
                copies.measureShare(order.operationId(), (double) reached.bytes() / size.bytes(), size);
                Reply.Hashed batch = nextBatch(engine, order, chain, reached);
                byte[] entries = Base64.getDecoder().decode(batch.entries());
                write(report, HashReport.HEAD_BYTES + entryBytes, entries);
                checksum.update(entries);
                entryBytes += entries.length;
                reached = batch.reachedBytes();
                hashed = hashed.plus(batch.hashedBytes());
            }
            ByteRange range = new ByteRange(from, reached.bytes() - from);
            write(
                    report,
                    0,
                    new HashReport(
                                    order.round(),
                                    order.snapshots().size() + 1,
                                    ChunkHasher.CHUNK_BYTES,
                                    range,
                                    hashed.bytes(),
                                    entryBytes,
                                    (int) checksum.getValue())
                            .toBytes()
                            .array());
        }
    }

    /** It takes as long as the lower of the two limits allows. */
    private Reply.Hashed nextBatch(EngineProcess engine, Order.HashReplica order, LayerChain chain, Size from)
            throws IOException {
        long limit = LongStream.of(order.bytesPerSecond(), copies.limitBytesPerSecond())
                .filter(each -> each > 0)
                .min()
                .orElse(Long.MAX_VALUE);
        Call call = new Call.Hash(
                chain.files(chain.top()).stream().map(Path::toString).toList(),
                order.snapshots().stream()
                        .map(snapshot -> new Call.HashedSnapshot(
                                chain.indexOf(snapshot),
                                chain.hashesFile(snapshot).toString()))
                        .toList(),
                chain.stamp().sizeBytes(),
                from,
                new Size(Math.min(LayerDigests.BATCH.bytes(), limit / BATCHES_A_SECOND)),
                null);
        long began = System.nanoTime();
        Reply.Hashed batch = engine.call(call, Reply.Hashed.class, LayerDigests.BATCH_TIMEOUT);
        Duration rest =
                Duration.ofMillis(batch.hashedBytes().bytes() * 1000 / limit).minusNanos(System.nanoTime() - began);
        if (!rest.isNegative()) {
            Threads.pause(rest);
        }
        return batch;
    }

    /** On a full disk, trying again would only read the replica again. */
    private static void write(RandomAccessFile report, int offset, byte[] bytes) throws OrderFailedException {
        try {
            report.seek(offset);
            report.write(bytes);
        } catch (IOException e) {
            throw new OrderFailedException("The hashes cannot be written: " + Log.describe(e));
        }
    }
}
