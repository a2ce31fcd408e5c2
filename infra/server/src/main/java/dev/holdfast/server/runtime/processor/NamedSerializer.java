package dev.holdfast.server.runtime.processor;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import dev.holdfast.api.json.Json;
import dev.holdfast.sagas.axon.OperationSaga;
import java.util.Map;
import java.util.stream.Collectors;
import org.axonframework.eventhandling.GlobalSequenceTrackingToken;
import org.axonframework.serialization.SerializedType;
import org.axonframework.serialization.SimpleSerializedType;
import org.axonframework.serialization.json.JacksonSerializer;
import org.jspecify.annotations.Nullable;

/** Stores sagas and tokens as JSON under fixed names, so that renaming a class strands nothing. */
final class NamedSerializer extends JacksonSerializer {
    private static final Map<String, Class<?>> CLASSES =
            Map.of("saga.operation", OperationSaga.class, "token.position", GlobalSequenceTrackingToken.class);
    private static final Map<Class<?>, SerializedType> TYPES = CLASSES.entrySet().stream()
            .collect(Collectors.toMap(Map.Entry::getValue, entry -> new SimpleSerializedType(entry.getKey(), "1")));

    NamedSerializer() {
        super(JacksonSerializer.builder()
                .objectMapper(Json.MAPPER.copy().addMixIn(OperationSaga.class, ByFields.class)));
    }

    @Override
    @SuppressWarnings("rawtypes")
    public SerializedType typeForClass(@Nullable Class type) {
        SerializedType named = TYPES.get(type);
        return named != null ? named : super.typeForClass(type);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public Class classForType(SerializedType type) {
        Class<?> named = CLASSES.get(type.getName());
        return named != null ? named : super.classForType(type);
    }

    @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
    private interface ByFields {}
}
