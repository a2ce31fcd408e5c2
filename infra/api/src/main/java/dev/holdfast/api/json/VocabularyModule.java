package dev.holdfast.api.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleDeserializers;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeNames;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes IDs and names as strings, sizes and epochs as numbers, times in ISO 8601, and enums as {@code in-sync}. */
final class VocabularyModule extends SimpleModule {
    private static final long serialVersionUID = 1L;

    VocabularyModule() {
        setDeserializers(new Families());
        addSerializer(Text.class, writing((value, out) -> out.writeString(value.value())));
        addSerializer(Size.class, writing((value, out) -> out.writeNumber(value.bytes())));
        addSerializer(Epoch.class, writing((value, out) -> out.writeNumber(value.value())));
        addSerializer(Instant.class, writing((value, out) -> out.writeString(value.toString())));
        addSerializer(Enum.class, writing((value, out) -> out.writeString(TypeNames.spell(value))));
        addDeserializer(Size.class, new JsonDeserializer<>() {
            private final JsonDeserializer<Size> spelled = reading(Size.class, Size::parse);

            @Override
            public Size deserialize(JsonParser in, DeserializationContext context) throws IOException {
                boolean plain = in.hasToken(JsonToken.VALUE_NUMBER_INT)
                        && in.getNumberType() != JsonParser.NumberType.BIG_INTEGER
                        && in.getLongValue() >= 0;
                return plain ? new Size(in.getLongValue()) : spelled.deserialize(in, context);
            }
        });
        addDeserializer(Epoch.class, reading(Epoch.class, text -> new Epoch(Long.parseLong(text))));
        addDeserializer(Instant.class, reading(Instant.class, Instant::parse));
    }

    private interface Writer<T> {
        void write(T value, JsonGenerator out) throws IOException;
    }

    private static <T> JsonSerializer<T> writing(Writer<T> writer) {
        return new JsonSerializer<>() {
            @Override
            public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
                writer.write(value, out);
            }
        };
    }

    private static <T> JsonDeserializer<T> reading(Class<?> type, Function<String, T> parse) {
        return new JsonDeserializer<>() {
            @Override
            public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
                if (!in.currentToken().isScalarValue() || in.currentToken().isBoolean()) {
                    return context.reportInputMismatch(type, "expected a string or a number");
                }
                return parse.apply(in.getText());
            }
        };
    }

    private static final class Families extends SimpleDeserializers {
        private static final long serialVersionUID = 1L;

        @Override
        public JsonDeserializer<?> findBeanDeserializer(
                JavaType type, DeserializationConfig config, BeanDescription bean) throws JsonMappingException {
            Class<?> raw = type.getRawClass();
            return Text.class.isAssignableFrom(raw)
                    ? reading(raw, constructorOf(raw))
                    : super.findBeanDeserializer(type, config, bean);
        }

        @Override
        public JsonDeserializer<?> findEnumDeserializer(
                Class<?> type, DeserializationConfig config, BeanDescription bean) {
            Map<String, Object> constants = new HashMap<>();
            for (Object constant : type.getEnumConstants()) {
                constants.put(TypeNames.spell((Enum<?>) constant), constant);
            }
            JsonDeserializer<Object> strict = reading(
                    type,
                    text -> Optional.ofNullable(constants.get(text))
                            .orElseThrow(() -> new IllegalArgumentException(
                                    Refusal.quote(text) + " is none of " + new TreeSet<>(constants.keySet()))));
            return new JsonDeserializer<@Nullable Object>() {
                @Override
                public @Nullable Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
                    boolean passedOver = context.isEnabled(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
                            && in.hasToken(JsonToken.VALUE_STRING)
                            && !constants.containsKey(in.getText());
                    return passedOver ? null : strict.deserialize(in, context);
                }
            };
        }

        private static Function<String, Object> constructorOf(Class<?> type) {
            Constructor<?> constructor;
            try {
                constructor = type.getConstructor(String.class);
            } catch (NoSuchMethodException e) {
                throw new IllegalStateException(e);
            }
            return text -> {
                try {
                    return constructor.newInstance(text);
                } catch (InvocationTargetException e) {
                    throw e.getCause() instanceof RefusedException refused ? refused : new IllegalStateException(e);
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(e);
                }
            };
        }
    }
}
