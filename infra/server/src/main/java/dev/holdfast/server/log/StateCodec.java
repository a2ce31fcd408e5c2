package dev.holdfast.server.log;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.server.support.RecordPart;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes any state that is made of records, collections and the vocabulary's values, and reads it back in the same order.
 * Records go by position and sealed types by their members' places, so only the code that wrote a state can read it.
 */
public final class StateCodec {
    private static final ClassValue<Constructor<?>> CANONICAL = new ClassValue<>() {
        @Override
        protected Constructor<?> computeValue(Class<?> type) {
            try {
                Constructor<?> canonical = type.getDeclaredConstructor(RecordPart.allOf(type).stream()
                        .map(part -> rawOf(part.type()))
                        .toArray(Class<?>[]::new));
                canonical.setAccessible(true);
                return canonical;
            } catch (NoSuchMethodException e) {
                throw new IllegalStateException(e);
            }
        }
    };

    private StateCodec() {}

    public static <S> byte[] write(S state, Class<S> type) {
        return Json.write(Objects.requireNonNull(encode(state, type)));
    }

    /** Empty if it is damaged. */
    public static <S> Optional<S> read(byte[] bytes, Class<S> type) {
        try {
            return Optional.ofNullable(type.cast(decode(Json.read(bytes, JsonNode.class), type)));
        } catch (ReflectiveOperationException | RuntimeException e) {
            return Optional.empty();
        }
    }

    private static @Nullable Object encode(@Nullable Object value, Type type) {
        Class<?> raw = rawOf(type);
        if (value instanceof Optional<?> optional) {
            return encode(optional.stream().toList(), type);
        } else if (value instanceof Collection<?> items) {
            return items.stream().map(item -> encode(item, argumentOf(type, 0))).toList();
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> Arrays.asList(
                            encode(entry.getKey(), argumentOf(type, 0)), encode(entry.getValue(), argumentOf(type, 1))))
                    .toList();
        } else if (value != null && isFamily(raw)) {
            List<Class<?>> members = List.of(raw.getPermittedSubclasses());
            Class<?> member = members.stream()
                    .filter(each -> each.isInstance(value))
                    .findFirst()
                    .orElseThrow();
            return Arrays.asList(members.indexOf(member), encode(value, member));
        } else if (value != null && raw.isRecord()) {
            return RecordPart.allOf(raw).stream()
                    .map(part -> encode(part.in(value), part.type()))
                    .toList();
        }
        return value;
    }

    private static @Nullable Object decode(JsonNode node, Type type) throws ReflectiveOperationException {
        Class<?> raw = rawOf(type);
        if (node.isNull()) {
            return null;
        } else if (raw == Map.class) {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (JsonNode entry : node) {
                map.put(decode(entry.get(0), argumentOf(type, 0)), decode(entry.get(1), argumentOf(type, 1)));
            }
            return Collections.unmodifiableMap(map);
        } else if (raw == List.class || raw == Set.class || raw == Optional.class) {
            List<@Nullable Object> items = new ArrayList<>();
            for (JsonNode item : node) {
                items.add(decode(item, argumentOf(type, 0)));
            }
            return raw == Optional.class
                    ? items.stream().findFirst()
                    : raw == Set.class
                            ? Collections.unmodifiableSet(new LinkedHashSet<>(items))
                            : Collections.unmodifiableList(items);
        } else if (isFamily(raw)) {
            return decode(node.get(1), raw.getPermittedSubclasses()[node.get(0).asInt()]);
        } else if (!raw.isRecord()) {
            return Json.MAPPER.convertValue(node, raw);
        }
        List<RecordPart> parts = RecordPart.allOf(raw);
        @Nullable Object[] values = new Object[parts.size()];
        for (int index = 0; index < values.length; index++) {
            values[index] = decode(node.get(index), parts.get(index).type());
        }
        return CANONICAL.get(raw).newInstance(values);
    }

    private static boolean isFamily(Class<?> type) {
        return type.isInterface() && type.isSealed();
    }

    private static Class<?> rawOf(Type type) {
        return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
    }

    private static Type argumentOf(Type type, int index) {
        return ((ParameterizedType) type).getActualTypeArguments()[index];
    }
}
