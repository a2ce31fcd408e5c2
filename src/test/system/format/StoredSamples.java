package system.format;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import system.harness.Unchecked;

/** The samples under {@code format-N}. The first format has one of every shape, and each later one those that it added or extended. */
public final class StoredSamples {
    static final int FIRST_FORMAT = 3;
    static final int LATEST_FORMAT = 4;

    private StoredSamples() {}

    /** The samples in that file of every format, the oldest first. */
    public static List<Map.Entry<String, JsonNode>> in(String file) {
        return IntStream.rangeClosed(FIRST_FORMAT, LATEST_FORMAT)
                .mapToObj(format -> Unchecked.get(() -> read(format, file)))
                .flatMap(JsonNode::propertyStream)
                .toList();
    }

    /** The newest sample of each name. */
    static Map<String, JsonNode> latestIn(String file) {
        Map<String, JsonNode> latest = new TreeMap<>();
        in(file).forEach(sample -> latest.put(sample.getKey(), sample.getValue()));
        return latest;
    }

    private static JsonNode read(int format, String file) throws IOException {
        try (InputStream in = StoredSamples.class.getResourceAsStream("/format-" + format + "/" + file + ".json")) {
            return in == null ? Json.MAPPER.createObjectNode() : Json.MAPPER.readTree(in);
        }
    }
}
