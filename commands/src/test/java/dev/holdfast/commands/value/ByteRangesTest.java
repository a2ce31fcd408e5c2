package dev.holdfast.commands.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class ByteRangesTest {
    @Test
    void aUnionCoversAllThatItWasGivenAndMoreOnlyPastItsBound() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            List<ByteRange> given = Stream.generate(() -> new ByteRange(random.nextInt(2000), 1 + random.nextInt(8)))
                    .limit(random.nextInt(200))
                    .toList();
            ByteRange hole = new ByteRange(random.nextInt(2000), 1 + random.nextInt(500));

            List<ByteRange> union = ByteRanges.of(given);

            assertThat(union).hasSizeLessThanOrEqualTo(ByteRanges.MOST);
            assertThat(bytes(given).stream().allMatch(bytes(union)::get)).isTrue();
            assertThat(ByteRanges.size(union).bytes()).isEqualTo(bytes(union).cardinality());
            if (union.size() < ByteRanges.MOST) {
                assertThat(bytes(union)).isEqualTo(bytes(given));
            }
            BitSet rest = bytes(union);
            rest.andNot(bytes(List.of(hole)));
            assertThat(bytes(ByteRanges.without(union, hole))).isEqualTo(rest);
            assertThat(ByteRanges.overlap(union, hole.offset(), hole.length())).isEqualTo(!rest.equals(bytes(union)));
        }
    }

    private static BitSet bytes(List<ByteRange> ranges) {
        BitSet bytes = new BitSet();
        ranges.forEach(range -> bytes.set((int) range.offset(), (int) range.end()));
        return bytes;
    }
}
