package dev.holdfast.commands.summary;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

final class IoRatesTest {
    private static IoCounters after(long rounds) {
        return new IoCounters(
                rounds, 2 * rounds, rounds, 4096 * rounds, 1024 * rounds, 250_000 * rounds, 3_000_000 * rounds, rounds);
    }

    @Test
    void ratesArePerSecondAndLatenciesPerRequest() {
        assertThat(IoRates.of(after(100), Duration.ofSeconds(2)))
                .isEqualTo(new IoRates(50, 100, 204_800, 51_200, 250L, 1500L));
    }

    @Test
    void onlyAnIdleVolumeShowsZeroAndItHasNoLatency() {
        assertThat(IoRates.of(after(0), Duration.ofSeconds(5))).isEqualTo(new IoRates(0, 0, 0, 0, null, null));
        assertThat(IoRates.of(after(1), Duration.ofSeconds(5)).readIops()).isOne();
    }

    @Property
    void whatWasDoneIsTheDifferenceOrAfterARestartAllThatWasCounted(
            @ForAll @LongRange(max = 1L << 40) long before, @ForAll @LongRange(max = 1L << 40) long now) {
        assertThat(after(now).since(after(before))).isEqualTo(after(now < before ? now : now - before));
    }

    @Test
    void oneCounterThatFellMeansThatAllBeganAgain() {
        IoCounters readsOnly = new IoCounters(900, 0, 0, 900 * 4096, 0, 900_000_000, 0, 0);

        assertThat(readsOnly.since(after(1))).isEqualTo(readsOnly);
    }
}
