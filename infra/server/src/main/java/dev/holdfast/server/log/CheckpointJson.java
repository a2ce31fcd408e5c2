package dev.holdfast.server.log;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import dev.holdfast.aggregates.AggregateState;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.Event;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.Uncheck;

/** A folded state as JSON. It names classes, so only the code that wrote it can read it. */
public final class CheckpointJson {
    private static final ObjectMapper MAPPER = Json.MAPPER
            .copy()
            .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
            .registerModule(new Jdk8Module())
            // The rules go through a set in the order in which it was filled.
            .registerModule(new SimpleModule("ordered-sets").addAbstractTypeMapping(Set.class, LinkedHashSet.class))
            .addMixIn(AggregateState.class, ByClass.class)
            .addMixIn(Lifecycle.class, ByClass.class)
            .addMixIn(Event.class, ByClass.class);

    @JsonTypeInfo(use = JsonTypeInfo.Id.MINIMAL_CLASS)
    private interface ByClass {}

    private CheckpointJson() {}

    public static byte[] write(Object state) {
        return Uncheck.get(() -> MAPPER.writeValueAsBytes(state));
    }

    /** Empty if it is damaged. */
    public static <S> Optional<S> read(byte[] json, Class<S> type) {
        try {
            return Optional.ofNullable(MAPPER.readValue(json, type));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
