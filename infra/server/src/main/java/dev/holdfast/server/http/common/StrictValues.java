package dev.holdfast.server.http.common;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.LogicalType;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeNames;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Jackson from guessing at a user's values. Left alone, it reads the count {@code ""} as one that was left out,
 * and the label {@code 1.10} as {@code "1.1"}.
 */
final class StrictValues {

    private StrictValues() {}

    static ObjectMapper configure(ObjectMapper mapper) {
        mapper.coercionConfigFor(LogicalType.Textual)
                .setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail);
        mapper.coercionConfigFor(LogicalType.Boolean)
                .setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                .setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail);
        return mapper.registerModule(new SimpleModule("counts")
                .addDeserializer(Integer.class, new Counts<>(Integer.class, 9, BigDecimal::intValueExact))
                .addDeserializer(Long.class, new Counts<>(Long.class, 18, BigDecimal::longValueExact)));
    }

    /** What a field of this type has to be, in words. */
    static String describe(@Nullable Class<?> type) {
        if (type == null) {
            return "a value of the type that /q/openapi lists";
        } else if (type == Integer.class) {
            return "a whole number of at most 9 digits";
        } else if (type == Long.class) {
            return "a whole number of at most 18 digits";
        } else if (type == Boolean.class) {
            return "true or false";
        } else if (type.isEnum()) {
            return "one of "
                    + Stream.of(type.getEnumConstants())
                            .map(constant -> TypeNames.spell((Enum<?>) constant))
                            .toList();
        } else if (type == Size.class) {
            return "a number of bytes, or a string such as \"10Gi\"";
        } else if (type == String.class || Text.class.isAssignableFrom(type)) {
            return "a string, in double quotes";
        }
        return Collection.class.isAssignableFrom(type) ? "an array, in square brackets" : "an object, in braces";
    }

    /** Templates write 3 as {@code "3"}, and languages with one type of number as {@code 3.0}. */
    private static final class Counts<T> extends JsonDeserializer<T> {
        private final Class<T> type;
        private final Pattern whole;
        private final Function<BigDecimal, T> exact;

        Counts(Class<T> type, int digits, Function<BigDecimal, T> exact) {
            this.type = type;
            this.whole = Pattern.compile("[+-]?\\d{1," + digits + "}(\\.0*)?");
            this.exact = exact;
        }

        @Override
        public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
            String text = in.getText().strip();
            return whole.matcher(text).matches()
                    ? exact.apply(new BigDecimal(text))
                    : context.<T>reportInputMismatch(type, "expected a whole number");
        }
    }
}
