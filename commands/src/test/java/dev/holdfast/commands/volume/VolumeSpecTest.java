package dev.holdfast.commands.volume;

import static dev.holdfast.commands.refusal.Refusals.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Size;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class VolumeSpecTest {
    @Property(seed = "1", tries = 300)
    void aSizeIsRoundedUpToTheNextSectorOnce(@ForAll @LongRange(min = 1L << 20, max = 1L << 46) long bytes) {
        long rounded = sized(bytes).size().bytes();

        assertThat(rounded % 512).isZero();
        assertThat(rounded).isBetween(bytes, bytes + 511);
        assertThat(sized(rounded)).isEqualTo(sized(bytes));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, (1L << 20) - 1, (1L << 46) + 1, Long.MAX_VALUE})
    void aSizeOutOfRangeIsRefusedWithTheRange(long bytes) {
        assertThat(refused(RefusalCode.INVALID_SIZE, () -> sized(bytes))).contains("1Mi to 64Ti");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 10})
    void aReplicaCountOutOfRangeIsRefusedWithTheRange(int count) {
        assertThat(refused(
                        RefusalCode.INVALID_VALUE,
                        () -> new VolumeSpec(VolumeSpec.MIN_SIZE, count, Map.of(), List.of())))
                .contains("1 to 9");
    }

    @Test
    void labelsAreCopiedAndKeptInOrderOfTheirKeys() {
        Map<String, String> given = new LinkedHashMap<>();
        given.put("example.org/Team", "größe " + Character.toString(0x1F4BE));
        given.put("a", "");
        VolumeSpec spec = labelled(given);
        given.clear();

        assertThat(spec.labels().keySet()).containsExactly("a", "example.org/Team");
    }

    @Test
    void aLabelThatCouldNotBeStoredOrPrintedIsRefused() {
        for (String key : List.of("", "a b", "/a", "k".repeat(254))) {
            assertThat(refused(RefusalCode.INVALID_VALUE, () -> labelled(Map.of(key, ""))))
                    .contains("label key");
        }
        for (String value : Arrays.asList(null, "\0", "a\nb", String.valueOf((char) 0xD800), "v".repeat(254))) {
            assertThat(refused(RefusalCode.INVALID_VALUE, () -> labelled(Collections.singletonMap("key", value))))
                    .contains("'key'");
        }
        Map<String, String> many = IntStream.range(0, 65).boxed().collect(Collectors.toMap(n -> "k" + n, n -> ""));
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> labelled(many))).contains("at most 64");
    }

    private static VolumeSpec sized(long bytes) {
        return new VolumeSpec(new Size(bytes), 1, Map.of(), List.of());
    }

    private static VolumeSpec labelled(Map<String, String> labels) {
        return new VolumeSpec(VolumeSpec.MIN_SIZE, 1, labels, List.of());
    }
}
