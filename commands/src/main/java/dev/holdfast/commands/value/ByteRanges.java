package dev.holdfast.commands.value;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Parts of a volume, as short lists of ranges that are sorted and do not touch. */
public final class ByteRanges {
    /** Such a list goes into events and orders. */
    public static final int MOST = 64;

    private ByteRanges() {}

    /** Past {@link #MOST} ranges, the narrowest gaps are filled in, so the result may cover more than was given. */
    public static List<ByteRange> union(Collection<ByteRange> some, Collection<ByteRange> others) {
        List<ByteRange> apart = joined(Stream.concat(some.stream(), others.stream()), index -> false);
        Set<Integer> narrowest = IntStream.range(1, apart.size())
                .boxed()
                .sorted(Comparator.comparingLong(index ->
                        apart.get(index).offset() - apart.get(index - 1).end()))
                .limit(Math.max(0, apart.size() - MOST))
                .collect(Collectors.toSet());
        return joined(apart.stream(), narrowest::contains);
    }

    public static List<ByteRange> of(Collection<ByteRange> ranges) {
        return union(ranges, List.of());
    }

    public static List<ByteRange> without(List<ByteRange> ranges, ByteRange hole) {
        return ranges.stream()
                .flatMap(range -> Stream.of(
                        between(range.offset(), Math.min(range.end(), hole.offset())),
                        between(Math.max(range.offset(), hole.end()), range.end())))
                .filter(range -> range.length() > 0)
                .toList();
    }

    public static boolean overlap(List<ByteRange> ranges, long offset, long length) {
        return ranges.stream().anyMatch(range -> range.offset() < offset + length && offset < range.end());
    }

    public static Size size(List<ByteRange> ranges) {
        return new Size(ranges.stream().mapToLong(ByteRange::length).sum());
    }

    /** Such as "8Ki in 2 places, from byte 4096 on". There has to be a range. */
    public static String describe(List<ByteRange> ranges) {
        long first = ranges.get(0).offset();
        return size(ranges)
                + (ranges.size() == 1
                        ? " at byte " + first
                        : " in " + ranges.size() + " places, from byte " + first + " on");
    }

    private static List<ByteRange> joined(Stream<ByteRange> ranges, IntPredicate joinsPrevious) {
        List<ByteRange> sorted =
                ranges.sorted(Comparator.comparingLong(ByteRange::offset)).toList();
        List<ByteRange> joined = new ArrayList<>();
        for (int index = 0; index < sorted.size(); index++) {
            ByteRange next = sorted.get(index);
            ByteRange last = index == 0 ? null : joined.get(joined.size() - 1);
            if (last != null && (last.end() >= next.offset() || joinsPrevious.test(index))) {
                joined.set(joined.size() - 1, between(last.offset(), Math.max(last.end(), next.end())));
            } else {
                joined.add(next);
            }
        }
        return List.copyOf(joined);
    }

    private static ByteRange between(long start, long end) {
        return new ByteRange(start, end - start);
    }
}
