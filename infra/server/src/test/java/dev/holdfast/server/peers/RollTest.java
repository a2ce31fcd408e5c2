package dev.holdfast.server.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RollTest {
    private final Roll roll = new Roll(List.of(
            entry("well", 1, true, false),
            entry("slow", 4, true, false),
            entry("reconnecting", 1, false, false),
            entry("dead", 3, false, false),
            entry("buried", 60, false, true),
            entry("frozen", 6, true, false),
            entry("frozen again before it signed", 60, true, true)));

    @Test
    void theDeadAndTheFrozenAreEvicted() {
        assertThat(roll.toEvict(Duration.ofMinutes(1)))
                .extracting(Roll.Entry::run)
                .containsExactly("dead", "frozen", "frozen again before it signed");
    }

    @Test
    void aServerThatWasCutOffItselfEndsNoConnections() {
        assertThat(roll.toEvict(Duration.ofSeconds(2)))
                .extracting(Roll.Entry::run)
                .containsExactly("dead");
    }

    private static Roll.Entry entry(String run, int silentSeconds, boolean connected, boolean evicted) {
        return new Roll.Entry(run, "host", Duration.ofSeconds(silentSeconds), connected, evicted, 0);
    }
}
