package dev.holdfast.commands.value;

import static dev.holdfast.commands.refusal.Refusals.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.refusal.RefusalCode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SizeTest {
    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "512, 512",
        "512B, 512",
        "1k, 1000",
        "1Ki, 1024",
        "1M, 1000000",
        "1mb, 1000000",
        "1mi, 1048576",
        "10Gi, 10737418240",
        "' 10 GiB ', 10737418240",
        "+1G, 1000000000",
        "1.5Ti, 1649267441664",
        "1e9, 1000000000",
        "1.5E+9, 1500000000",
        "1E, 1000000000000000000",
        "1024.0, 1024",
        "0.0001Ki, 1",
        "9223372036854775807, 9223372036854775807"
    })
    void aQuantityIsReadAsKubernetesReadsIt(String text, long bytes) {
        assertThat(Size.parse(text).bytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                  | not a size
            Gi                  | not a size
            -1Gi                | not a size
            1Gi1                | not a size
            0x10                | not a size
            1e999999999         | not a size
            1,5Gi               | thousands or a fraction
            500m                | 500Mi for mebibytes
            1.5                 | fraction of a byte
            8Ei                 | too large
            9223372036854775808 | too large
            """)
    void whatIsNoSizeOrIsAmbiguousIsRefusedWithTheCause(String text, String cause) {
        assertThat(refused(RefusalCode.INVALID_SIZE, () -> Size.parse(text))).contains(cause);
    }

    @Property(seed = "1", tries = 300)
    void eachBinaryUnitIs1024OfTheOneBefore(
            @ForAll @IntRange(max = 8000) int count, @ForAll @IntRange(min = 1, max = 5) int power) {
        assertThat(Size.parse(count + "KMGTP".substring(power - 1, power) + "i").bytes())
                .isEqualTo((long) count << (10 * power));
    }

    @Property(seed = "1", tries = 300)
    void whatIsShownToPeopleReadsBackWithinItsRounding(@ForAll @LongRange(max = 1L << 62) long bytes) {
        assertThat(Math.abs(Size.parse(new Size(bytes).toString()).bytes() - bytes))
                .isLessThanOrEqualTo(bytes / 20);
    }

    @Property(seed = "1", tries = 300)
    void takingAwayUndoesAddingAndStopsAtNothing(
            @ForAll @LongRange(max = 1L << 61) long a, @ForAll @LongRange(max = 1L << 61) long b) {
        Size sum = new Size(a).plus(new Size(b));

        assertThat(sum.minus(new Size(b))).isEqualTo(new Size(a));
        assertThat(new Size(a).minus(sum)).isEqualTo(Size.ZERO);
    }

    @Test
    void aPercentageRoundsDownAndCannotOverflow() {
        assertThat(new Size(199).percent(50).bytes()).isEqualTo(99);
        assertThat(new Size(Long.MAX_VALUE).percent(100_000).bytes()).isEqualTo(Long.MAX_VALUE);
    }
}
