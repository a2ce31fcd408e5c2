package dev.holdfast.commands.volume;

import static dev.holdfast.commands.refusal.Refusals.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Size;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class LimitsTest {
    private static final Limits BOTH = new Limits(500L, Size.mebibytes(50));
    private static final VolumeRequest NOTHING = new VolumeRequest(null, null, null);

    @Test
    void zeroIsNoLimit() {
        assertThat(new Limits(0L, Size.ZERO)).isEqualTo(Limits.NONE);
        assertThat(new Limits(0L, Size.mebibytes(1)).describe()).isEqualTo("1Mi/s");
        assertThat(BOTH.describe()).isEqualTo("500 IOPS, 50Mi/s");
    }

    @Property
    void limitsInRangeAreKeptAsGiven(
            @ForAll @LongRange(min = 10, max = 100_000_000) long iops,
            @ForAll @LongRange(min = 1L << 20, max = 1L << 40) long bytes) {
        assertThat(new Limits(iops, new Size(bytes)))
                .extracting(Limits::iops, Limits::bytesPerSecond)
                .containsExactly(iops, new Size(bytes));
    }

    @ParameterizedTest
    @ValueSource(longs = {Long.MIN_VALUE, -1, 1, 9, 100_000_001})
    void iopsOutOfRangeAreRefused(long iops) {
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> new Limits(iops, null)))
                .contains(iops + " IOPS", "from 10 to");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 50, (1 << 20) - 1, (1L << 40) + 1})
    void bytesOutOfRangeAreRefused(long bytes) {
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> new Limits(null, new Size(bytes))))
                .contains(bytes + " bytes", "with its unit");
    }

    @Test
    void anUpdateKeepsLimitsThatItLeavesOutAndOtherwiseReplacesBoth() {
        VolumeSpec limited = NOTHING.limited(BOTH).spec(VolumeSpec.MIN_SIZE, null);
        Limits one = new Limits(20L, null);

        assertThat(NOTHING.labelled(Map.of("a", "b")).applyTo(limited).limits()).isEqualTo(BOTH);
        assertThat(limited.withSize(Size.gibibytes(1)).limits()).isEqualTo(BOTH);
        assertThat(NOTHING.limited(one).applyTo(limited).limits()).isEqualTo(one);
    }

    @Test
    void aLocalVolumeTakesNone() {
        VolumeSpec local = NOTHING.limited(Limits.NONE).spec(VolumeSpec.MIN_SIZE, VolumeKind.LOCAL);

        assertThat(refused(RefusalCode.WRONG_KIND, () -> NOTHING.limited(BOTH).applyTo(local)))
                .contains("cannot limit");
    }
}
