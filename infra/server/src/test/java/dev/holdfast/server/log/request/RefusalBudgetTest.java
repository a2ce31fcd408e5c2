package dev.holdfast.server.log.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.Actor;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class RefusalBudgetTest {
    private static final Actor ADMIN = new Actor("admin");

    private long now = -5;
    private final RefusalBudget budget = new RefusalBudget(() -> now);

    @Test
    void aRepeatIsRecordedOnceAMinuteWithHowManyWereLeftOut() {
        assertThat(budget.admit(ADMIN, "delete")).hasValue(0);
        assertThat(budget.admit(ADMIN, "delete")).isEmpty();
        now += RefusalBudget.REPEAT.toNanos() - 1;
        assertThat(budget.admit(ADMIN, "delete")).isEmpty();
        now++;
        assertThat(budget.admit(ADMIN, "delete")).hasValue(2);
    }

    @Test
    void aCallerWhoVariesTheRequestRunsOutAloneAndRecoversSlowly() {
        assertThat(admitted(0, 1000)).isEqualTo(RefusalBudget.BURST);
        assertThat(budget.admit(new Actor("other"), 0)).hasValue(0);
        now += 3 * RefusalBudget.REFILL.toNanos();
        assertThat(admitted(1000, 2000)).isEqualTo(3);
        now += Duration.ofDays(9).toNanos();
        assertThat(admitted(2000, 3000)).isEqualTo(RefusalBudget.BURST);
    }

    private long admitted(int from, int to) {
        return IntStream.range(from, to)
                .filter(request -> budget.admit(ADMIN, request).isPresent())
                .count();
    }
}
