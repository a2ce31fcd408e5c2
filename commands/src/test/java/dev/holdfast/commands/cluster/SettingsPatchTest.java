package dev.holdfast.commands.cluster;

import static dev.holdfast.commands.refusal.Refusals.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.refusal.RefusalCode;
import org.junit.jupiter.api.Test;

final class SettingsPatchTest {
    private static final Settings OLD = new Settings(1, 2, 3, 4, 5, 6, null, null, null);

    @Test
    void whatIsLeftOutStaysAndZeroIsAValue() {
        assertThat(new SettingsPatch(0, null, 0, null, 0, 0, null, null, null).applyTo(OLD))
                .isEqualTo(new Settings(0, 2, 0, 4, 0, 0, null, null, null));
        assertThat(new SettingsPatch(null, 7, null, 8, null, null, null, null, null).applyTo(OLD))
                .isEqualTo(new Settings(1, 7, 3, 8, 5, 6, null, null, null));
    }

    @Test
    void aValueOutOfRangeIsRefusedByName() {
        assertThat(refused(
                        RefusalCode.INVALID_VALUE,
                        () -> new SettingsPatch(null, null, null, 0, null, null, null, null, null).applyTo(OLD)))
                .contains("overProvisionPercent", "from 1 to");
        assertThat(refused(
                        RefusalCode.INVALID_VALUE,
                        () -> new SettingsPatch(null, null, null, null, null, 86_401, null, null, null).applyTo(OLD)))
                .contains("holdIoSeconds", "from 0 to 86400");
    }

    @Test
    void settingsStoredWithoutHoldIoSecondsHoldForTenMinutes() {
        assertThat(new Settings(1, 2, 3, 4, 5, null, null, null, null).holdIoSeconds())
                .isEqualTo(600);
    }
}
