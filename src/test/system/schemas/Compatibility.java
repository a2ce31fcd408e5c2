package system.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What would break a consumer that was written against one schema, or make stored events fail the next. */
final class Compatibility {
    private final List<String> breaks = new ArrayList<>();

    private Compatibility() {}

    static List<String> breaks(String name, JsonNode released, JsonNode now) {
        Compatibility check = new Compatibility();
        check.compare(name, released, now);
        return check.breaks;
    }

    private void compare(String path, JsonNode released, JsonNode now) {
        if (now.isMissingNode()) {
            breaks.add(path + " is gone");
            return;
        }
        for (String keyword : List.of("type", "format", "const")) {
            if (!released.path(keyword).equals(now.path(keyword))) {
                breaks.add(
                        path + " had the " + keyword + " " + released.path(keyword) + ", and has " + now.path(keyword));
                return;
            }
        }
        lacking(now, released, Shapes.KNOWN_VALUES).forEach(value -> breaks.add(path + " has lost the value " + value));
        lacking(released, now, "required")
                .forEach(field -> breaks.add(path + "." + field + " is required, and older events lack it"));
        lacking(now, released, "required")
                .filter(now.path("properties")::has)
                .forEach(field -> breaks.add(path + "." + field + " is no longer required"));
        released.path("properties")
                .properties()
                .forEach(field -> compare(
                        path + "." + field.getKey(),
                        field.getValue(),
                        now.path("properties").path(field.getKey())));
        Stream.of("items", "additionalProperties")
                .filter(released::has)
                .forEach(keyword -> compare(path + "[]", released.get(keyword), now.path(keyword)));
        released.path("allOf")
                .forEach(member -> now.path("allOf")
                        .valueStream()
                        .filter(other -> other.path("if").equals(member.path("if")))
                        .forEach(other -> compare(
                                path + "("
                                        + member.at("/if/properties/type/const").asText() + ")",
                                member.path("then"),
                                other.path("then"))));
    }

    /** The entries of a list in {@code other} that the same list in {@code schema} does not have. */
    private static Stream<String> lacking(JsonNode schema, JsonNode other, String keyword) {
        List<JsonNode> present = schema.path(keyword).valueStream().toList();
        return other.path(keyword)
                .valueStream()
                .filter(entry -> !present.contains(entry))
                .map(JsonNode::asText);
    }
}
