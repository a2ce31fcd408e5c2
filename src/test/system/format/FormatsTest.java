package system.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every released format is read whole. Give a new or extended type a sample in the newest format. A released
 * sample that has to be edited to pass means that stored data would be misread.
 */
final class FormatsTest {
    /** These describe the block graph inside an engine of 0.3.0, which ends with that process. */
    private static final Pattern OF_THE_OLD_ENGINE =
            Pattern.compile("attachment\\.engines\\[\\d+]\\.(target|finished|series)");

    static Set<String> files() {
        return new TreeSet<>(StoredTypes.BY_FILE.keySet());
    }

    @ParameterizedTest
    @MethodSource("files")
    void everyTypeHasASampleAndEverySampleAType(String file) {
        assertThat(StoredSamples.latestIn(file).keySet())
                .containsExactlyInAnyOrderElementsOf(
                        StoredTypes.BY_FILE.get(file).keySet());
    }

    @ParameterizedTest
    @MethodSource("files")
    void theNewestSampleIsReadAndWrittenUnchanged(String file) {
        assertThat(StoredSamples.latestIn(file))
                .allSatisfy((name, sample) ->
                        assertThat(rewritten(file, name, sample)).isEqualTo(sample));
    }

    @ParameterizedTest
    @MethodSource("files")
    void noSampleOfAnyFormatLosesAValue(String file) {
        assertThat(StoredSamples.in(file))
                .allSatisfy(sample -> requireKept(
                        sample.getKey(), sample.getValue(), rewritten(file, sample.getKey(), sample.getValue())));
    }

    @ParameterizedTest
    @MethodSource("files")
    void noSampleHidesAShapeBehindANullOrAnEmptyList(String file) {
        assertThat(StoredSamples.in(file))
                .allSatisfy(sample -> assertThat(sample.getValue().toString()).doesNotContain(":null", ":[]", ":{}"));
    }

    @Test
    void everyStoredConstantKeepsItsSpelling() {
        Map<String, List<String>> stored = new TreeMap<>();
        StoredSamples.in("constants")
                .forEach(type -> stored.merge(
                        type.getKey(),
                        type.getValue()
                                .valueStream()
                                .map(JsonNode::asText)
                                .sorted()
                                .toList(),
                        (older, added) -> Stream.concat(older.stream(), added.stream())
                                .sorted()
                                .toList()));

        assertThat(StoredTypes.constants()).containsExactlyInAnyOrderEntriesOf(stored);
    }

    private static JsonNode rewritten(String file, String name, JsonNode sample) {
        Object read =
                Json.read(Json.write(sample), StoredTypes.BY_FILE.get(file).get(name));
        return Json.read(Json.write(read), JsonNode.class);
    }

    /** Fields may have been added since. */
    private static void requireKept(String path, JsonNode stored, JsonNode read) {
        if (stored.isObject()) {
            stored.forEachEntry((field, value) -> {
                if (!OF_THE_OLD_ENGINE.matcher(path + "." + field).matches()) {
                    requireKept(path + "." + field, value, read.path(field));
                }
            });
        } else if (stored.isArray()) {
            assertThat(read).as(path).hasSameSizeAs(stored);
            for (int index = 0; index < stored.size(); index++) {
                requireKept(path + "[" + index + "]", stored.get(index), read.get(index));
            }
        } else {
            assertThat((Object) read).as(path).isEqualTo(stored);
        }
    }
}
