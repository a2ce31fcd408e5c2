package dev.holdfast.api.client;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.TypeNames;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Reads the answers of the HTTP API, which may come from a later release. A word that this release has no constant for,
 * such as a new kind of operation, is read as null, which equals no constant. So print an answer's constants with {@link
 * #word}, and compare them instead of switching on them. What is stored, and an agent's orders, are never read this way.
 */
public final class Answers {
    private Answers() {}

    public static String word(@Nullable Enum<?> constant) {
        return constant == null ? "unknown" : TypeNames.spell(constant);
    }

    static <T> T read(byte[] json, Class<T> type) {
        return type.cast(read(json, Json.MAPPER.constructType(type)));
    }

    static <T> Page<T> page(byte[] json, Class<T> type) {
        @SuppressWarnings("unchecked")
        Page<T> page = (Page<T>) read(json, Json.MAPPER.getTypeFactory().constructParametricType(Page.class, type));
        return page;
    }

    private static Object read(byte[] json, JavaType type) {
        ObjectReader reader = Json.MAPPER.readerFor(type).with(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL);
        return Uncheck.get(() -> reader.readValue(json));
    }
}
