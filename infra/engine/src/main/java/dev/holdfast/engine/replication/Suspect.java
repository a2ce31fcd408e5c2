package dev.holdfast.engine.replication;

import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.engine.hash.ChunkRow;
import dev.holdfast.host.hash.ChunkHasher;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A chunk on which the replicas' reports disagree, with each other or with a stored hash. That may be no more than a client's write between two
 * readings.
 *
 * @param firstView the oldest view with a disagreement. Mending that one may change what the later ones show, so they are suspects too.
 * @param stored by view, the hash on which all replicas agree that have stored one
 */
record Suspect(ByteRange range, int firstView, Map<Integer, Long> stored) {
    /** Uses the entries up. */
    static List<Suspect> among(List<ByteBuffer> reports, int views, int chunkBytes, long endBytes) {
        List<ChunkRow> rows =
                reports.stream().map(unused -> new ChunkRow(views)).toList();
        List<Suspect> suspects = new ArrayList<>();
        for (int chunk = nextChunk(reports); (long) chunk * chunkBytes < endBytes; chunk = nextChunk(reports)) {
            for (int index = 0; index < rows.size(); index++) {
                rows.get(index).readFrom(reports.get(index), chunk);
            }
            int view = 0;
            while (view < views && agree(rows, view)) {
                view++;
            }
            if (view < views) {
                suspects.add(new Suspect(
                        new ByteRange((long) chunk * chunkBytes, chunkBytes), view, storedIn(rows, view, views)));
            }
        }
        return suspects;
    }

    private static int nextChunk(List<ByteBuffer> reports) {
        return reports.stream().mapToInt(ChunkRow::nextChunk).min().orElseThrow();
    }

    private static boolean agree(List<ChunkRow> rows, int view) {
        long hash = rows.get(0).hash(view);
        for (ChunkRow row : rows) {
            if (row.hash(view) != hash || (row.stored(view) != ChunkHasher.UNKNOWN && row.stored(view) != hash)) {
                return false;
            }
        }
        return hash != ChunkHasher.UNKNOWN;
    }

    private static Map<Integer, Long> storedIn(List<ChunkRow> rows, int first, int views) {
        Map<Integer, Long> stored = new HashMap<>();
        IntStream.range(first, views).forEach(view -> {
            long[] known = rows.stream()
                    .mapToLong(row -> row.stored(view))
                    .filter(hash -> hash != ChunkHasher.UNKNOWN)
                    .distinct()
                    .toArray();
            if (known.length == 1) {
                stored.put(view, known[0]);
            }
        });
        return Map.copyOf(stored);
    }
}
