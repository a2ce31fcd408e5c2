package dev.holdfast.engine.state;

import dev.holdfast.commands.value.Size;

/**
 * The least sizes by which the engine keeps track of writes. Both are powers of two.
 *
 * @param blockBytes what the map in memory tells apart, and what replicas vote on
 * @param regionBytes what the stored map tells apart
 */
public record Geometry(int blockBytes, int regionBytes) {
    public static final Geometry STANDARD = new Geometry(4 << 10, 4 << 20);

    /** Half a mebibyte of bits. */
    private static final int MOST_BLOCKS = 1 << 22;

    public Marks noBlocks(Size size) {
        return Marks.none(size, blockBytes, MOST_BLOCKS);
    }

    public Marks noRegions(Size size) {
        return Marks.none(size, regionBytes, StateRecord.MOST_REGIONS);
    }
}
