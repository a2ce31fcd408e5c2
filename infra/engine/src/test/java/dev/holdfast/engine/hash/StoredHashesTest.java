package dev.holdfast.engine.hash;

import static dev.holdfast.host.hash.ChunkHasher.CHUNK_BYTES;
import static dev.holdfast.host.hash.ChunkHasher.UNKNOWN;
import static dev.holdfast.host.hash.ChunkHasher.ZEROES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Epoch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class StoredHashesTest {
    private static final ByteRange COMPARED = new ByteRange(0, 4L * CHUNK_BYTES);

    private ByteRange reported = COMPARED;
    private final Random random = new Random(1);
    private final Ids ids = new Ids(random);

    @TempDir
    Path directory;

    @Test
    void onlyConfirmedHashesOfTheSameRoundAreStoredAndOnlyAnOverrulingReplacesOne() throws IOException {
        store(2, List.of(), List.of(), 11, 12);
        assertThat(stored().file()).doesNotExist();

        store(1, List.of(chunk(1)), List.of(), 11, 12, ZEROES, 14, 15);
        assertThat(stored().read(0)).startsWith(11, UNKNOWN, ZEROES, 14, UNKNOWN);

        store(1, List.of(chunk(3)), List.of(chunk(3)), 21, 22, 23, 24);
        assertThat(stored().read(0)).startsWith(11, 22, ZEROES, UNKNOWN, UNKNOWN);
    }

    @Test
    void aReportThatStopsShortOfWhatWasComparedStoresNothing() throws IOException {
        reported = chunk(0);

        store(1, List.of(), List.of(), 11);

        assertThat(stored().file()).doesNotExist();
    }

    @Test
    void aDamagedPageCountsAsAbsent() throws IOException {
        store(1, List.of(), List.of(), 11, 12);
        byte[] whole = Files.readAllBytes(stored().file());
        for (int attempt = 0; attempt < 200; attempt++) {
            byte[] damaged =
                    Arrays.copyOf(whole, random.nextBoolean() ? whole.length : 1 + random.nextInt(whole.length));
            damaged[random.nextInt(damaged.length)] ^= (byte) (1 + random.nextInt(255));
            Files.write(stored().file(), damaged);

            assertThat(Arrays.stream(stored().read(0)).distinct()).containsExactly(UNKNOWN);
        }
    }

    /** The report is that of round 1. */
    private void store(int round, List<ByteRange> unconfirmed, List<ByteRange> overruled, long... hashes)
            throws IOException {
        ByteBuffer report = ByteBuffer.allocate(4096);
        ByteBuffer entries = report.slice(HashReport.HEAD_BYTES, 1024);
        ChunkRow row = new ChunkRow(2);
        for (int chunk = 0; chunk < hashes.length; chunk++) {
            row.set(0, hashes[chunk], UNKNOWN);
            row.set(1, 99, UNKNOWN);
            row.writeTo(entries, chunk);
        }
        entries.flip();
        report.put(
                0,
                new HashReport(1, 2, CHUNK_BYTES, reported, 0, entries.limit(), HashReport.checksumOf(entries))
                        .toBytes()
                        .array());
        Order.StoreHashes order = new Order.StoreHashes(
                VolumeId.next(ids),
                Epoch.FIRST,
                ReplicaId.next(ids),
                OperationId.next(ids),
                round,
                List.of(SnapshotId.next(ids)),
                COMPARED,
                unconfirmed,
                overruled);
        StoredHashes.store(order, report, List.of(stored()));
    }

    private StoredHashes stored() {
        return new StoredHashes(directory.resolve("hashes"));
    }

    private static ByteRange chunk(long index) {
        return new ByteRange(index * CHUNK_BYTES, CHUNK_BYTES);
    }
}
