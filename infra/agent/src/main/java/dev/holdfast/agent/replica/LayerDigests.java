package dev.holdfast.agent.replica;

import dev.holdfast.agent.engine.EngineProcess;
import dev.holdfast.agent.engine.EngineProcesses;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.engine.hash.SnapshotDigest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sums up what a chain of layers shows. The node's engine does the hashing, a batch at a time. */
record LayerDigests(EngineProcesses engines) {

    static final Size BATCH = Size.mebibytes(64);
    static final Duration BATCH_TIMEOUT = Duration.ofMinutes(2);

    /** @param hashes each layer's file of stored hashes, which need not exist
     * @param since the layer of an older snapshot, if only the differences from that count
     */
    Outcome.Checked of(
            List<Path> layers,
            List<Path> hashes,
            @Nullable Integer since,
            Size size,
            BooleanSupplier wanted,
            Consumer<Size> progress)
            throws IOException, OrderFailedException {
        List<String> files = layers.stream().map(Path::toString).toList();
        List<Call.HashedSnapshot> snapshots = IntStream.range(0, layers.size())
                .mapToObj(layer ->
                        new Call.HashedSnapshot(layer, hashes.get(layer).toString()))
                .toList();
        SnapshotDigest digest = new SnapshotDigest(layers.size(), since);
        progress.accept(Size.ZERO);
        EngineProcess engine = engines.ensure();
        for (Size reached = Size.ZERO; size.exceeds(reached); ) {
            requireWanted(wanted);
            Reply.Hashed batch = engine.call(
                    new Call.Hash(files, snapshots, size, reached, BATCH, since), Reply.Hashed.class, BATCH_TIMEOUT);
            digest.add(ByteBuffer.wrap(Base64.getDecoder().decode(batch.entries())));
            reached = batch.reachedBytes();
            progress.accept(reached);
        }
        return digest.outcome();
    }

    static void requireWanted(BooleanSupplier wanted) throws IOException {
        if (!wanted.getAsBoolean()) {
            throw new IOException("The order is no longer open.");
        }
    }
}
