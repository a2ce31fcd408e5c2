package dev.holdfast.engine.scan;

import static dev.holdfast.engine.hash.StoredHashes.PAGE_CHUNKS;
import static dev.holdfast.host.hash.ChunkHasher.CHUNK_BYTES;

import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.engine.hash.ChunkRow;
import dev.holdfast.engine.hash.StoredHashes;
import dev.holdfast.host.hash.ChunkHasher;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;

/** Hashes the next part of a replica. It runs in the engine, since the agent's compiler makes SHA-256 ten times slower. */
public final class HashBatch implements Closeable {
    private static final int MOST_ENTRY_BYTES = 256 << 10;
    /** Holes cost next to nothing, but a call has to end in time. */
    private static final int MOST_CHUNKS = 1 << 18;

    private final Call.Hash call;
    private final List<LayerFile> layers = new ArrayList<>();
    private final ChunkHasher hasher = new ChunkHasher();
    private final byte[] buffer = new byte[CHUNK_BYTES];
    private final ByteBuffer entries = ByteBuffer.allocate(MOST_ENTRY_BYTES);
    private final ChunkRow row;

    private HashBatch(Call.Hash call) {
        this.call = call;
        this.row = new ChunkRow(call.snapshots().size() + 1);
    }

    public static Reply run(Call.Hash call) {
        HashBatch batch = new HashBatch(call);
        try (batch) {
            for (String layer : call.layers()) {
                batch.layers.add(new LayerFile(Path.of(layer)));
            }
            return batch.hashOn();
        } catch (IOException e) {
            return new Reply.Refused("Cannot hash the replica: " + e);
        }
    }

    private Reply hashOn() {
        int chunk = (int) (call.fromBytes().bytes() / CHUNK_BYTES);
        int end =
                (int) Math.min((long) chunk + MOST_CHUNKS, (call.sizeBytes().bytes() + CHUNK_BYTES - 1) / CHUNK_BYTES);
        while (chunk < end && hasRoom()) {
            chunk = hashPage(chunk, Math.min(end, (chunk / PAGE_CHUNKS + 1) * PAGE_CHUNKS));
        }
        return new Reply.Hashed(
                new Size(Math.min(call.sizeBytes().bytes(), (long) chunk * CHUNK_BYTES)),
                new Size(hashedBytes()),
                Base64.getEncoder().encodeToString(Arrays.copyOf(entries.array(), entries.position())));
    }

    /** Returns the first chunk that it has not hashed. */
    private int hashPage(int first, int end) {
        List<LayerFile> later = call.since() == null ? null : layers.subList(call.since() + 1, layers.size());
        if (later != null && later.stream().allMatch(layer -> layer.isEmptyAround(first))) {
            return end;
        }
        List<long[]> stored = call.snapshots().stream()
                .map(snapshot -> new StoredHashes(Path.of(snapshot.hashes())).read(first / PAGE_CHUNKS))
                .toList();
        if (layers.stream().allMatch(layer -> layer.isEmptyAround(first))
                && stored.stream().flatMapToLong(Arrays::stream).allMatch(hash -> hash == ChunkHasher.UNKNOWN)) {
            return end;
        }
        int chunk = first;
        for (; chunk < end && hasRoom(); chunk++) {
            if (later != null && !anyHas(later, chunk)) {
                continue;
            }
            long hash = ChunkHasher.ZEROES;
            int view = 0;
            for (int layer = 0; layer < layers.size(); layer++) {
                hash = layers.get(layer).hash(chunk, hash, hasher, buffer);
                if (view < stored.size() && call.snapshots().get(view).layer() == layer) {
                    row.set(view, hash, stored.get(view)[chunk % PAGE_CHUNKS]);
                    view++;
                }
            }
            row.set(stored.size(), hash, ChunkHasher.UNKNOWN);
            row.writeTo(entries, chunk);
        }
        return chunk;
    }

    private static boolean anyHas(List<LayerFile> layers, int chunk) {
        return layers.stream().anyMatch(layer -> layer.has(chunk));
    }

    private boolean hasRoom() {
        return hashedBytes() < call.mostBytes().bytes() && entries.remaining() >= layers.size() * ChunkRow.ENTRY_BYTES;
    }

    private long hashedBytes() {
        long sum = 0;
        for (LayerFile layer : layers) {
            sum += layer.hashedBytes();
        }
        return sum;
    }

    @Override
    public void close() throws IOException {
        for (LayerFile layer : layers) {
            layer.close();
        }
    }
}
