package dev.holdfast.commands.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.refusal.RefusedException;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

final class VersionTest {
    @Property(seed = "1", tries = 300)
    void withinAMajorVersionThePathIsALaterPatchOrTheNextMinor(
            @ForAll @IntRange(max = 12) int minor,
            @ForAll @IntRange(max = 12) int patch,
            @ForAll @IntRange(max = 12) int nextMinor,
            @ForAll @IntRange(max = 12) int nextPatch) {
        Version from = new Version("1." + minor + "." + patch);
        Version to = new Version(" V1." + nextMinor + ".0" + nextPatch + "\r\n");

        assertThat(from.leadsTo(to)).isEqualTo(nextMinor == minor + 1 || (nextMinor == minor && nextPatch > patch));
        assertThat(from.worksWith(to)).isEqualTo(Math.abs(minor - nextMinor) <= 1);
    }

    @Test
    void aMajorVersionIsEnteredAtItsFirstMinor() {
        assertThat(Stream.of("2.0.3", "2.1.0", "3.0.0").map(next -> new Version("1.7.0").leadsTo(new Version(next))))
                .containsExactly(true, false, false);
    }

    @Test
    void whatIsNoVersionIsRefusedWithAnExample() {
        assertThat(List.of("", "1.4", "1.4.0.1", "1.4.0-rc1", "1,4,0", "1.4.99999999999"))
                .allSatisfy(text -> assertThatThrownBy(() -> new Version(text))
                        .isInstanceOf(RefusedException.class)
                        .hasMessageContaining("1.4.0"));
    }
}
