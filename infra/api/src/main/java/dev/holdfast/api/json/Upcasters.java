package dev.holdfast.api.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.TypeNames;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Reads a stored event of any revision up to today's. The stored bytes are never rewritten: each step turns one
 * revision's JSON into the next one's as it is read.
 *
 * @param steps by the revision that they start from, as in {@code volume.created.v1}
 */
public record Upcasters(Map<String, UnaryOperator<ObjectNode>> steps) {
    /** A type whose {@link TypeName#revision} is raised gets its step here. */
    public static final Upcasters RELEASED = new Upcasters(Map.of());

    public <T> T read(Class<T> type, int revision, byte[] payload) {
        TypeName name = TypeNames.named(type);
        if (revision == name.revision()) {
            return Json.read(payload, type);
        } else if (revision > name.revision()) {
            throw new IllegalStateException(name.value() + " is stored in revision " + revision
                    + ", and this release reads up to " + name.revision() + ". Use a later release.");
        }
        ObjectNode tree = Json.read(payload, ObjectNode.class);
        for (int from = revision; from < name.revision(); from++) {
            String key = name.value() + ".v" + from;
            tree = requireNonNull(steps.get(key), () -> "There is no upcaster from " + key)
                    .apply(tree);
        }
        return Json.MAPPER.convertValue(tree, type);
    }
}
