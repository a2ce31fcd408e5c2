package dev.holdfast.system.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Format 1, which every later release has to read. Add a sample for each new type. A sample that has to be edited to
 * pass means that stored data would be misread.
 */
final class FormatOneTest {
    static Set<String> files() {
        return new TreeSet<>(StoredTypes.BY_FILE.keySet());
    }

    @ParameterizedTest
    @MethodSource("files")
    void everyTypeHasASampleAndEverySampleAType(String file) throws IOException {
        assertThat(samples(file).fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(
                        StoredTypes.BY_FILE.get(file).keySet());
    }

    @ParameterizedTest
    @MethodSource("files")
    void everySampleIsReadAndWrittenUnchanged(String file) throws IOException {
        assertThat(samples(file).properties()).allSatisfy(sample -> {
            Object read = Json.read(
                    Json.write(sample.getValue()), StoredTypes.BY_FILE.get(file).get(sample.getKey()));
            assertThat(Json.read(Json.write(read), JsonNode.class)).isEqualTo(sample.getValue());
        });
    }

    @ParameterizedTest
    @MethodSource("files")
    void noSampleHidesAShapeBehindANullOrAnEmptyList(String file) throws IOException {
        assertThat(samples(file).properties())
                .allSatisfy(sample -> assertThat(sample.getValue().toString()).doesNotContain(":null", ":[]", ":{}"));
    }

    @Test
    void everyStoredConstantKeepsItsSpelling() throws IOException {
        Map<String, List<String>> stored = new TreeMap<>();
        samples("constants")
                .properties()
                .forEach(type -> stored.put(
                        type.getKey(),
                        type.getValue()
                                .valueStream()
                                .map(JsonNode::asText)
                                .sorted()
                                .toList()));

        assertThat(StoredTypes.constants()).containsExactlyInAnyOrderEntriesOf(stored);
    }

    private static JsonNode samples(String file) throws IOException {
        try (InputStream in = FormatOneTest.class.getResourceAsStream("/format-1/" + file + ".json")) {
            return Json.MAPPER.readTree(in);
        }
    }
}
