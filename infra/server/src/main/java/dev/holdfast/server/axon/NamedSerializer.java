package dev.holdfast.server.axon;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.sagas.axon.OperationSaga;
import java.util.HashMap;
import java.util.Map;
import org.axonframework.eventhandling.GlobalSequenceTrackingToken;
import org.axonframework.serialization.SerializedType;
import org.axonframework.serialization.SimpleSerializedType;
import org.axonframework.serialization.json.JacksonSerializer;
import org.jspecify.annotations.Nullable;

/** Stores events, sagas and tokens as JSON under names from the registry, so that renaming a class strands nothing. */
final class NamedSerializer extends JacksonSerializer {
    private final Map<Class<?>, SerializedType> types = new HashMap<>();
    private final Map<String, Class<?>> classes = new HashMap<>();

    NamedSerializer() {
        super(JacksonSerializer.builder()
                .objectMapper(Json.MAPPER.copy().addMixIn(OperationSaga.class, ByFields.class)));
        // Axon has added a module of its own, which would write times as numbers.
        getObjectMapper().disable(com.fasterxml.jackson.databind.SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
        EventTypes.all()
                .forEach((name, type) -> register(name, TypeNames.named(type).revision(), type));
        register("saga.operation", 1, OperationSaga.class);
        register("token.position", 1, GlobalSequenceTrackingToken.class);
    }

    private void register(String name, int revision, Class<?> type) {
        types.put(type, new SimpleSerializedType(name, Integer.toString(revision)));
        classes.put(name, type);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public SerializedType typeForClass(@Nullable Class type) {
        SerializedType named = types.get(type);
        return named != null ? named : super.typeForClass(type);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public Class classForType(SerializedType type) {
        Class<?> named = classes.get(type.getName());
        return named != null ? named : super.classForType(type);
    }

    @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
    private interface ByFields {}
}
