package dev.holdfast.api.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.commands.volume.VolumeRequest;
import java.util.List;
import org.apache.commons.io.function.Uncheck;

/** The one JSON spelling of the vocabulary, for the wire, the event log and agents' disks alike. */
public final class Json {
    /** Ignores fields that it does not know, so that it reads what a later release wrote. */
    public static final ObjectMapper MAPPER =
            configure(new JsonMapper()).disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private Json() {}

    public static ObjectMapper configure(ObjectMapper mapper) {
        mapper.registerModule(new VocabularyModule());
        mapper.disable(SerializationFeature.FAIL_ON_EMPTY_BEANS);
        mapper.addMixIn(VolumeRequest.class, Sparse.class);
        mapper.addMixIn(SettingsPatch.class, Sparse.class);
        for (Class<?> family : List.of(
                Order.class, Outcome.class, Finding.class, Difference.class, NodeOrder.class, NodeOutcome.class)) {
            mapper.addMixIn(family, Tagged.class);
            TypeNames.of(family).forEach((name, type) -> mapper.registerSubtypes(new NamedType(type, name)));
        }
        return mapper;
    }

    public static byte[] write(Object value) {
        return Uncheck.get(() -> MAPPER.writeValueAsBytes(value));
    }

    public static String text(Object value) {
        return new String(write(value), UTF_8);
    }

    public static <T> T read(String json, Class<T> type) {
        return read(json.getBytes(UTF_8), type);
    }

    public static <T> T read(byte[] json, Class<T> type) {
        return Uncheck.get(() -> MAPPER.readValue(json, type));
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
    private interface Tagged {}

    /** An older server refuses a field that it does not know, even a null one. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private interface Sparse {}
}
