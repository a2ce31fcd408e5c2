package dev.holdfast.server.http.common;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.sagas.request.IfMatch;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/** Reads request bodies, whatever their declared type: {@code curl -d} calls everything a form. An empty body is {@code {}}. */
public final class Bodies {
    static final int LIMIT_BYTES = 64 << 10;
    static final int AGENT_LIMIT_BYTES = 4 << 20;

    private static final int MAX_DEPTH = 16;

    private static final int MAX_COMPLAINT_LENGTH = 200;
    private static final ObjectMapper STRICT = StrictValues.configure(Json.configure(new ObjectMapper(parsers())))
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

    private static final ObjectMapper LENIENT = Json.configure(new ObjectMapper(parsers()))
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private Bodies() {}

    public static int limitAt(String path) {
        return path.startsWith("/agent/") ? AGENT_LIMIT_BYTES : LIMIT_BYTES;
    }

    /** Refuses unknown fields: a misspelt one must not be taken for one left out. */
    public static <T> T fromUser(InputStream body, Class<T> type) {
        return read(STRICT, body, LIMIT_BYTES, type);
    }

    /** For a route that takes no body: a made-up field such as {@code dryRun} must not pass for one that was heeded. */
    public static void requireNoFields(InputStream body) {
        read(STRICT, body, LIMIT_BYTES, JsonNode.class).fieldNames().forEachRemaining(field -> {
            throw RefusalCode.UNKNOWN_FIELD.exception(
                    "The field " + Refusal.quote(field) + " is not known here.", "This route takes none.");
        });
    }

    /** Ignores unknown fields, which an agent of a later release may send. */
    public static <T> T fromAgent(InputStream body, Class<T> type) {
        T message = read(LENIENT, body, AGENT_LIMIT_BYTES, type);
        requireWhole(requireNonNull(message), "the body");
        return message;
    }

    public static <T> T required(@Nullable T value, String field, String example) {
        if (value == null) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The field '" + field + "' is missing.", "Send a body such as " + example + ".");
        }
        return value;
    }

    /** An array that may be left out, but has no holes. */
    public static <T> List<T> list(@Nullable List<T> value, String field) {
        if (value != null && value.stream().anyMatch(Objects::isNull)) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The field '" + field + "' holds a null.", "Give it an array of strings.");
        }
        return value == null ? List.of() : value;
    }

    public static Refusal tooLarge(int limit) {
        return RefusalCode.BODY_TOO_LARGE.because(
                "The body is larger than the limit of " + limit + " bytes.",
                "Send only the fields that the route takes; /q/openapi lists them.");
    }

    private static JsonFactory parsers() {
        return JsonFactory.builder()
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(MAX_DEPTH)
                        .build())
                .build();
    }

    private static <T> T read(ObjectMapper mapper, InputStream body, int limit, Class<T> type) {
        try {
            byte[] bytes = body.readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw tooLarge(limit).exception();
            }
            if (mapper.equals(LENIENT) && bytes.length > 0 && bytes[0] == '{') {
                return mapper.readValue(bytes, type); // An inventory is too large for a tree every few seconds.
            }
            JsonNode tree = STRICT.readTree(bytes);
            if (!tree.isObject() && !tree.isMissingNode()) {
                throw malformed("The body is a JSON " + TypeNames.spell(tree.getNodeType()) + ", not an object.");
            }
            return mapper.treeToValue(tree.isObject() ? tree : mapper.createObjectNode(), type);
        } catch (UnrecognizedPropertyException e) {
            throw RefusalCode.UNKNOWN_FIELD.exception(
                    "The field " + Refusal.quote(e.getPropertyName()) + " is not known here.",
                    "The fields are "
                            + e.getKnownPropertyIds().stream()
                                    .map(Object::toString)
                                    .sorted()
                                    .collect(Collectors.joining(", "))
                            + ".");
        } catch (StreamConstraintsException e) {
            throw malformed("The body nests deeper than " + MAX_DEPTH + " levels, or holds a number that is too long.");
        } catch (JsonProcessingException e) {
            throw explain(e);
        } catch (IOException e) {
            throw malformed("The body could not be read as UTF-8 text.");
        }
    }

    private static RefusedException explain(JsonProcessingException failure) {
        if (failure.getCause() instanceof RefusedException refused) {
            return refused;
        }
        if (failure instanceof JsonMappingException mapping
                && (!mapping.getPath().isEmpty() || failure instanceof ValueInstantiationException)) {
            String field = mapping.getPath().stream()
                    .map(part -> Objects.requireNonNullElse(part.getFieldName(), "[]"))
                    .collect(Collectors.joining("."));
            Class<?> wanted = failure instanceof MismatchedInputException mismatch ? mismatch.getTargetType() : null;
            return RefusalCode.INVALID_VALUE.exception(
                    "The field " + Refusal.quote(field) + " has a value of the wrong type, or out of range.",
                    "Give it " + StrictValues.describe(wanted) + ".");
        }
        JsonLocation at = failure.getLocation();
        return malformed("The body is not valid JSON"
                + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr()) + ": "
                + complaint(failure) + ".");
    }

    /** The parser's words, without its advice to programmers. They quote the input, so they are made safe to print. */
    private static String complaint(JsonProcessingException failure) {
        String words = String.valueOf(failure.getOriginalMessage())
                .replaceFirst("(?s)( \\((start marker|bound as|for \\w+ starting|not recognized as)|: enable `).*", "")
                .replaceAll("[^ -~]", "?");
        return words.substring(0, Math.min(words.length(), MAX_COMPLAINT_LENGTH));
    }

    private static RefusedException malformed(String detail) {
        return RefusalCode.MALFORMED_REQUEST.exception(
                detail, "Send one JSON object, with names and strings in double quotes.");
    }

    /** What agents say ends up in events, which are never rewritten, so a hole in it has to be caught here. */
    private static void requireWhole(@Nullable Object value, String name) {
        if (value == null) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The field '" + name + "' is missing.", "Send every field that is not optional.");
        } else if (value instanceof List<?> list) {
            list.forEach(item -> requireWhole(item, name));
        } else if (value instanceof Record) {
            for (RecordPart part : RecordPart.allOf(value.getClass())) {
                Object inner = part.in(value);
                if (inner != null || !part.optional()) {
                    requireWhole(inner, part.name());
                }
            }
        }
    }

    public static <T> RestResponse<T> withETag(T body, Text id, long revision) {
        return RestResponse.ResponseBuilder.ok(body)
                .header("ETag", IfMatch.etag(id, revision))
                .build();
    }
}
