package dev.holdfast.server.runtime.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

final class ClusterRecoveryRecordsTest {
    private final AtomicLong position = new AtomicLong(1);

    @Test
    void aRecordThatChangesJustAfterItIsReadIsReadAgain() {
        assertThat(ClusterRecoveryRecords.steady(
                        () -> "as of " + position.getAndSet(2), position::get, reached -> reached))
                .isEqualTo(new ClusterRecoveryRecords.Marked<>("as of 2", 2));
    }

    @Test
    void eventsThatLeaveItAloneCauseNoSecondReading() {
        assertThat(ClusterRecoveryRecords.steady(
                        () -> "as of " + position.getAndIncrement(), position::get, reached -> 1))
                .isEqualTo(new ClusterRecoveryRecords.Marked<>("as of 1", 2));
    }

    @Test
    void oneThatNeverStandsStillIsRefused() {
        assertThatThrownBy(() ->
                        ClusterRecoveryRecords.steady(position::getAndIncrement, position::get, reached -> reached))
                .hasMessageContaining("keeps changing");
    }
}
