package system.schemas;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeNames;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * JSON Schemas of the vocabulary's types, as {@link Json} spells them. They are open: an object may gain fields, and
 * an enum or a family members, without failing a schema that a consumer took earlier.
 */
final class Shapes {
    static final String KNOWN_VALUES = "x-extensible-enum";

    /** Fields that are always written, but that earlier records on the state topic lack. To a consumer they are optional. */
    private static final Map<Class<?>, Set<String>> LATER_FIELDS = Map.of(
            VolumeInfo.class,
            Set.of("kind", "requestedSizeBytes", "conditions", "snapshotCount", "snapshots", "schedules", "limits"));

    private Shapes() {}

    static ObjectNode of(Type generic) {
        if (generic instanceof ParameterizedType collection) {
            Type[] arguments = collection.getActualTypeArguments();
            return collection.getRawType().equals(Map.class)
                    ? typed("object").set("additionalProperties", of(arguments[1]))
                    : typed("array").set("items", of(arguments[0]));
        }
        Class<?> type = (Class<?>) generic;
        if (type == String.class || Text.class.isAssignableFrom(type)) {
            return typed("string");
        } else if (type == Instant.class) {
            return typed("string").put("format", "date-time");
        } else if (List.of(int.class, Integer.class, long.class, Long.class, Size.class, Epoch.class)
                .contains(type)) {
            return typed("integer");
        } else if (type == boolean.class || type == Boolean.class) {
            return typed("boolean");
        } else if (type.isEnum()) {
            return oneOf(Stream.of(type.getEnumConstants())
                    .map(constant -> TypeNames.spell((Enum<?>) constant))
                    .toList());
        } else if (type.isRecord()) {
            return record(type);
        } else if (type.isSealed()) {
            return family(type);
        }
        throw new IllegalArgumentException("Shapes has no schema for " + type);
    }

    static ObjectNode typed(String type) {
        return Json.MAPPER.createObjectNode().put("type", type);
    }

    /** A field that may be null may also be absent, as it is from the events stored before it was added. */
    private static ObjectNode record(Class<?> type) {
        ObjectNode schema = typed("object");
        ObjectNode properties = schema.putObject("properties");
        for (RecordComponent field : type.getRecordComponents()) {
            ObjectNode value = of(field.getGenericType());
            properties.set(field.getName(), value);
            if (field.getAnnotatedType().isAnnotationPresent(Nullable.class)
                    || LATER_FIELDS.getOrDefault(type, Set.of()).contains(field.getName())) {
                String plain = value.get("type").asText();
                value.putArray("type").add(plain).add("null");
            } else {
                schema.withArray("required").add(field.getName());
            }
        }
        return schema;
    }

    private static ObjectNode family(Class<?> type) {
        ObjectNode schema = typed("object");
        schema.putObject("properties").set("type", oneOf(TypeNames.of(type).keySet()));
        schema.putArray("required").add("type");
        ArrayNode members = schema.putArray("allOf");
        TypeNames.of(type).forEach((name, member) -> {
            ObjectNode branch = members.addObject();
            branch.withObject("/if/properties/type").put("const", name);
            branch.set("then", record(member).remove(List.of("type")));
        });
        return schema;
    }

    private static ObjectNode oneOf(Collection<String> values) {
        return typed("string").set(KNOWN_VALUES, Json.MAPPER.valueToTree(values));
    }
}
