package dev.holdfast.engine.state;

import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Marked parts of a volume, in units of one size. A unit is marked if any of its bytes is. */
public final class Marks {
    private final int shift;
    private final BitSet units;

    Marks(int shift, BitSet units) {
        this.shift = shift;
        this.units = units;
    }

    /** The unit is the smallest power of two, from {@code leastBytes} on, of which the volume has no more than {@code mostUnits}. */
    public static Marks none(Size size, int leastBytes, int mostUnits) {
        int shift = Integer.numberOfTrailingZeros(leastBytes);
        while ((size.bytes() - 1) >> shift >= mostUnits) {
            shift++;
        }
        return new Marks(shift, new BitSet());
    }

    public static Marks all(Size size) {
        Marks all = none(size, 1, 1);
        all.add(0, size.bytes());
        return all;
    }

    public Marks copy() {
        return new Marks(shift, (BitSet) units.clone());
    }

    public long unitBytes() {
        return 1L << shift;
    }

    public boolean isEmpty() {
        return units.isEmpty();
    }

    public void add(long offset, long length) {
        units.set(first(offset), after(offset + length));
    }

    /** The other's units may have any size. */
    public void add(Marks other) {
        if (other.shift == shift) {
            units.or(other.units);
            return;
        }
        for (ByteRange run = other.runFrom(0); run != null; run = other.runFrom((long) after(run.end()) << shift)) {
            add(run.offset(), run.length());
        }
    }

    /** Both have to have the same unit. */
    public void keepOnly(Marks other) {
        units.and(other.units);
    }

    public boolean covers(long offset, long length) {
        return units.nextClearBit(first(offset)) >= after(offset + length);
    }

    public boolean overlaps(long offset, long length) {
        int next = units.nextSetBit(first(offset));
        return next >= 0 && next < after(offset + length);
    }

    /** The first marked bytes from there on. They may reach past the end of the volume. */
    public @Nullable ByteRange runFrom(long offset) {
        int unit = units.nextSetBit(first(offset));
        if (unit < 0) {
            return null;
        }
        long start = Math.max(offset, (long) unit << shift);
        return new ByteRange(start, ((long) units.nextClearBit(unit) << shift) - start);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Marks marks && shift == marks.shift && units.equals(marks.units);
    }

    @Override
    public int hashCode() {
        return units.hashCode();
    }

    /** The same marks in the smallest unit in which they end within so many units, or make no more than so many runs. */
    Marks coarsenedTo(int mostUnits, int mostRuns) {
        Marks marks = this;
        while (!marks.fitsIn(mostUnits) && marks.runs(mostRuns + 1).size() > mostRuns) {
            Marks coarser = new Marks(marks.shift + 1, new BitSet());
            coarser.add(marks);
            marks = coarser;
        }
        return marks;
    }

    /** The first so many. */
    List<ByteRange> runs(int most) {
        return Stream.iterate(runFrom(0), Objects::nonNull, run -> runFrom(run.end()))
                .limit(most)
                .toList();
    }

    boolean fitsIn(int mostUnits) {
        return units.length() <= mostUnits;
    }

    int shift() {
        return shift;
    }

    byte[] toBytes() {
        return units.toByteArray();
    }

    private int first(long offset) {
        return (int) Math.min(Integer.MAX_VALUE, offset >> shift);
    }

    private int after(long end) {
        return first(end + unitBytes() - 1);
    }
}
