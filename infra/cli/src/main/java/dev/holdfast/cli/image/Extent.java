package dev.holdfast.cli.image;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import java.util.Optional;

/** Data that is at {@code start} in an image, and at {@code offset} in its file. */
record Extent(long start, long length, long offset) {
    /** Reads a line of {@code qemu-img map --output=json}. Holes and compressed clusters have no place in the file. */
    static Optional<Extent> onLine(String line) {
        int brace = line.indexOf('{');
        if (brace < 0) {
            return Optional.empty();
        }
        JsonNode extent = Json.read(line.substring(brace, line.lastIndexOf('}') + 1), JsonNode.class);
        return extent.path("data").asBoolean() && extent.has("offset")
                ? Optional.of(new Extent(
                        extent.path("start").asLong(),
                        extent.path("length").asLong(),
                        extent.path("offset").asLong()))
                : Optional.empty();
    }
}
