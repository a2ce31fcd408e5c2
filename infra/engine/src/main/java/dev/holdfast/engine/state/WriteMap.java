package dev.holdfast.engine.state;

import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import java.util.Collection;
import java.util.stream.Stream;

/**
 * Where a volume's replicas may differ: the blocks that have been written, and are not known to be flushed on all of them. It is exact in
 * memory. What is stored is coarser, and keeps regions that are in use marked, so that steady writes need no store.
 */
public final class WriteMap {
    /** How far ahead of a sequential writer the regions are marked, and how near the end of those it may come before more are. */
    private static final int AHEAD_REGIONS = 16;

    private static final int LEAST_AHEAD_REGIONS = 8;

    private final Geometry geometry;
    private Size size = Size.ZERO;

    /** Written since the last sweep began. */
    private Marks fresh;

    /** Written before that. They are forgotten when the sweep has succeeded. */
    private Marks settling;

    private Marks hot;
    private Marks warm;
    private long lastEnd = -1;

    public WriteMap(Geometry geometry) {
        this.geometry = geometry;
        fresh = geometry.noBlocks(size);
        settling = geometry.noBlocks(size);
        hot = geometry.noRegions(size);
        warm = geometry.noRegions(size);
    }

    public void resize(Size next) {
        Marks blocks = blocks();
        Marks regions = regions();
        size = next;
        fresh = geometry.noBlocks(size);
        fresh.add(blocks);
        settling = geometry.noBlocks(size);
        hot = geometry.noRegions(size);
        warm = geometry.noRegions(size);
        warm.add(regions);
    }

    /** Returns whether regions ahead of the write have been marked too, which are worth a store. */
    public boolean mark(long offset, long length) {
        fresh.add(offset, length);
        hot.add(offset, length);
        boolean sequential = offset == lastEnd;
        lastEnd = offset + length;
        if (sequential && lastEnd < size.bytes() && !hot.covers(lastEnd, ahead(LEAST_AHEAD_REGIONS))) {
            hot.add(lastEnd, ahead(AHEAD_REGIONS));
            return true;
        }
        return false;
    }

    public void mark(Marks marks) {
        fresh.add(marks);
    }

    public boolean isEmpty() {
        return fresh.isEmpty() && settling.isEmpty();
    }

    public Marks blocks() {
        Marks blocks = fresh.copy();
        blocks.add(settling);
        return blocks;
    }

    /** Whether no region is in use. The blocks themselves can then be stored, since the next write needs a store anyway. */
    public boolean isCold() {
        return hot.isEmpty() && warm.isEmpty();
    }

    /** What is stored while the volume is in use. */
    public Marks regions() {
        Marks regions = hot.copy();
        Stream.of(warm, fresh, settling).forEach(regions::add);
        return regions;
    }

    /** Just before the sweep's flush is sent, which does not cover the writes that are still under way. */
    public void beginSweep(Collection<ByteRange> underWay) {
        settling.add(fresh);
        fresh = geometry.noBlocks(size);
        underWay.forEach(write -> fresh.add(write.offset(), write.length()));
    }

    public void endSweep() {
        settling = geometry.noBlocks(size);
    }

    /** A region that is not written between two of these is no longer in use. */
    public void cool() {
        warm = hot;
        hot = geometry.noRegions(size);
    }

    private long ahead(int regions) {
        return Math.min(size.bytes() - lastEnd, regions * hot.unitBytes());
    }
}
