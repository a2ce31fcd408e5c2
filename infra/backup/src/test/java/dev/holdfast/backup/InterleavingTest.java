package dev.holdfast.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.backup.Interleaving.Cut;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code -Dseeds=N} runs more, and {@code -Dfrom=N} picks the first. */
final class InterleavingTest {
    private static final int FROM = Integer.getInteger("from", 0);
    private static final int SEEDS = Integer.getInteger("seeds", 30);

    @Test
    void everyListedBackupRestoresAndAllSpaceComesBack() {
        int restored = 0;
        for (int seed = FROM; seed < FROM + SEEDS; seed++) {
            Interleaving run = new Interleaving(seed, Cut.NOTHING);
            try {
                run.run();
            } catch (AssertionError | IOException e) {
                throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
            }
            restored += run.restored;
        }
        assertThat(restored).isGreaterThan(10 * SEEDS);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NOTHING")
    void aGuardThatIsCutIsMissed(Cut cut) {
        assertThatThrownBy(() -> {
                    for (int seed = 0; seed < 100; seed++) {
                        new Interleaving(seed, cut).run();
                    }
                })
                .isInstanceOf(AssertionError.class)
                .message()
                .containsAnyOf("is missing", "lacks blocks", "does not list");
    }
}
