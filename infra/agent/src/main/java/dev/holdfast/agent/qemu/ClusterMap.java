package dev.holdfast.agent.qemu;

import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Which clusters one of a layer's L2 tables maps, as its file has it now. A server that has the layer open may know of more.
 *
 * @param stored those that take space in the file
 * @param mapped those for which a read does not go to the layer beneath
 */
public record ClusterMap(Size layerSize, int table, BitSet stored, BitSet mapped) {

    public static final int CLUSTER_BYTES = Refcounts.CLUSTER_BYTES;

    private static final int CLUSTERS_PER_TABLE = CLUSTER_BYTES / Long.BYTES;
    private static final long TABLE_SPAN_BYTES = (long) CLUSTERS_PER_TABLE * CLUSTER_BYTES;
    private static final int SIZE = 24;
    private static final int INCOMPATIBLE_FEATURES = 72;
    private static final long DIRTY = 1;
    private static final long ZERO = 1;

    /** How many tables a layer of that size can have. */
    public static int tablesFor(Size size) {
        return (int) -Math.floorDiv(-size.bytes(), TABLE_SPAN_BYTES);
    }

    /** A file in another form than Holdfast's maps nothing. */
    public static ClusterMap read(Path layer, int table) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(layer.toFile(), "r")) {
            ByteBuffer header = Refcounts.read(file, 0, Refcounts.HEADER_BYTES);
            ClusterMap map = new ClusterMap(new Size(header.getLong(SIZE)), table, new BitSet(), new BitSet());
            if (header.getInt(Refcounts.CLUSTER_BITS) != Integer.numberOfTrailingZeros(CLUSTER_BYTES)
                    || (header.getLong(INCOMPATIBLE_FEATURES) & ~DIRTY) != 0
                    || table >= header.getInt(Refcounts.L1_ENTRIES)) {
                return map;
            }
            long entry = header.getLong(Refcounts.L1_OFFSET) + (long) table * Long.BYTES;
            long offset = Refcounts.read(file, entry, Long.BYTES).getLong() & L2Tables.OFFSET_MASK;
            if (offset != 0) {
                LongBuffer entries = Refcounts.read(file, offset, CLUSTER_BYTES).asLongBuffer();
                for (int index = 0; index < CLUSTERS_PER_TABLE; index++) {
                    map.stored.set(index, (entries.get(index) & L2Tables.OFFSET_MASK) != 0);
                    map.mapped.set(index, (entries.get(index) & (L2Tables.OFFSET_MASK | ZERO)) != 0);
                }
            }
            return map;
        }
    }

    /** The bytes of these clusters of the table. */
    public List<Nbd.Range> rangesOf(BitSet clusters) {
        List<Nbd.Range> ranges = new ArrayList<>();
        for (int from = clusters.nextSetBit(0); from >= 0; from = clusters.nextSetBit(clusters.nextClearBit(from))) {
            long start = offsetOf(from);
            long end = Math.min(offsetOf(clusters.nextClearBit(from)), layerSize.bytes());
            if (start < end) {
                ranges.add(new Nbd.Range(start, (int) (end - start)));
            }
        }
        return ranges;
    }

    public long offsetOf(int cluster) {
        return table * TABLE_SPAN_BYTES + (long) cluster * CLUSTER_BYTES;
    }
}
