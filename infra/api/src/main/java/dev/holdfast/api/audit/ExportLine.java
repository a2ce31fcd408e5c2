package dev.holdfast.api.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.Refusal;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of an export: an event, and the position of the export's last one, by which a file that was cut short is known.
 *
 * <p>{@code data} and {@code metadata} are the stored bytes themselves, so the line reads as JSON and still gives the same hash.
 */
public record ExportLine(LogEntry entry, long last) {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();
    private static final Pattern TYPE = Pattern.compile("dev\\.holdfast\\.(.+)\\.v([^.]*)");
    private static final List<String> SCALARS =
            List.of("position", "id", "type", "aggregateType", "aggregateId", "sequence", "time", "hash", "last");
    private static final List<String> STORED = List.of("metadata", "data");

    /** Writes it with its line feed. */
    public void writeTo(OutputStream out) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out)
                .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM)) {
            json.writeStartObject();
            json.writeNumberField("position", entry.position());
            json.writeStringField("id", entry.id());
            json.writeStringField("type", "dev.holdfast." + entry.type() + ".v" + entry.revision());
            json.writeStringField("aggregateType", entry.aggregateType());
            json.writeStringField("aggregateId", entry.aggregateId());
            json.writeNumberField("sequence", entry.sequence());
            json.writeStringField(
                    "time", entry.time().truncatedTo(ChronoUnit.MILLIS).toString());
            writeStored(json, "metadata", entry.metadata());
            writeStored(json, "data", entry.payload());
            json.writeStringField("hash", HexFormat.of().formatHex(entry.hash()));
            json.writeNumberField("last", last);
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    /** Throws {@link IllegalArgumentException} with a sentence that says what is wrong. It does not check the hash. */
    public static ExportLine parse(byte[] line) {
        Map<String, String> scalars = new HashMap<>();
        Map<String, byte[]> stored = new HashMap<>();
        try (JsonParser json = JSON.createParser(line)) {
            require(
                    json.nextToken() == JsonToken.START_OBJECT,
                    "It is not a JSON object. An export has one event on each line.");
            for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
                JsonToken value = json.nextToken();
                if (STORED.contains(field)) {
                    stored.put(field, value == JsonToken.START_OBJECT ? slice(json, line) : json.getBinaryValue());
                } else if (SCALARS.contains(field) && value.isScalarValue()) {
                    scalars.put(field, json.getText());
                } else {
                    throw new IllegalArgumentException(
                            "The field " + Refusal.quote(field) + " is not as 'holdfast audit export' writes it.");
                }
            }
            require(json.nextToken() == null, "Something follows the event. An export has one event on each line.");
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "It is cut short, or is not JSON. An export has one whole event on each line.", e);
        }
        return of(scalars, stored);
    }

    /** The same line as Holdfast would have spelled it, for one that a JSON tool has given other spaces or escapes. */
    ExportLine respelled() {
        return new ExportLine(
                new LogEntry(
                        entry.position(),
                        entry.id(),
                        entry.aggregateType(),
                        entry.aggregateId(),
                        entry.sequence(),
                        entry.time(),
                        entry.type(),
                        entry.revision(),
                        compact(entry.payload()),
                        compact(entry.metadata()),
                        entry.hash()),
                last);
    }

    private static ExportLine of(Map<String, String> scalars, Map<String, byte[]> stored) {
        Matcher type = TYPE.matcher(field(scalars, "type"));
        if (!type.matches()) {
            throw invalid(scalars, "type");
        }
        return new ExportLine(
                new LogEntry(
                        value(scalars, "position", Long::valueOf),
                        field(scalars, "id"),
                        field(scalars, "aggregateType"),
                        field(scalars, "aggregateId"),
                        value(scalars, "sequence", Long::valueOf),
                        value(scalars, "time", ExportLine::time),
                        type.group(1),
                        type.group(2),
                        field(stored, "data"),
                        field(stored, "metadata"),
                        value(scalars, "hash", HexFormat.of()::parseHex)),
                value(scalars, "last", Long::valueOf));
    }

    /** The hash covers whole milliseconds, so anything finer would be an edit that it misses. */
    private static Instant time(String text) {
        Instant time = Instant.parse(text);
        require(time.equals(Instant.ofEpochMilli(time.toEpochMilli())), "It is finer than a millisecond.");
        return time;
    }

    private static <T> T value(Map<String, String> scalars, String name, Function<String, T> parse) {
        String text = field(scalars, name);
        try {
            return parse.apply(text);
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
            throw invalid(scalars, name);
        }
    }

    private static <T> T field(Map<String, T> fields, String name) {
        T value = fields.get(name);
        if (value == null) {
            throw new IllegalArgumentException("The field '" + name + "' is missing.");
        }
        return value;
    }

    private static IllegalArgumentException invalid(Map<String, String> scalars, String name) {
        return new IllegalArgumentException(
                "The field '" + name + "' cannot be " + Refusal.quote(field(scalars, name)) + ".");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    private static byte[] slice(JsonParser json, byte[] line) throws IOException {
        int start = (int) json.currentTokenLocation().getByteOffset();
        require(start >= 0, "It is not UTF-8.");
        json.skipChildren();
        return Arrays.copyOfRange(line, start, (int) json.currentTokenLocation().getByteOffset() + 1);
    }

    /** Bytes that cannot stand in a line as they are, as in a damaged row, go as a Base64 string. */
    private static void writeStored(JsonGenerator json, String field, byte[] bytes) throws IOException {
        json.writeFieldName(field);
        Optional<String> text = asOneLineObject(bytes);
        if (text.isPresent()) {
            json.writeRawValue(text.get());
        } else {
            json.writeBinary(bytes);
        }
    }

    private static Optional<String> asOneLineObject(byte[] bytes) {
        try (JsonParser json = JSON.createParser(bytes)) {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            boolean fits = text.startsWith("{")
                    && text.endsWith("}")
                    && text.indexOf('\n') < 0
                    && text.indexOf('\r') < 0
                    && json.nextToken() == JsonToken.START_OBJECT
                    && json.skipChildren().nextToken() == null;
            return fits ? Optional.of(text) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static byte[] compact(byte[] json) {
        try {
            return Json.write(Json.read(json, JsonNode.class));
        } catch (UncheckedIOException e) {
            return json;
        }
    }
}
