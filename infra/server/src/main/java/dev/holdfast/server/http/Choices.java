package dev.holdfast.server.http;

import dev.holdfast.commands.value.TypeNames;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the query parameters that choose among fixed values. */
final class Choices {
    private Choices() {}

    /** Values separated by commas, in any letter case. */
    static <E extends Enum<E>> List<E> of(String name, @Nullable String given, Class<E> type) {
        List<E> all = List.of(type.getEnumConstants());
        return parts(given)
                .map(part -> all.stream()
                        .filter(each -> TypeNames.spell(each).equalsIgnoreCase(part))
                        .findFirst()
                        .orElseThrow(() -> Parameters.invalid(
                                name,
                                part,
                                "Give some of "
                                        + all.stream().map(TypeNames::spell).collect(Collectors.joining(", ")) + ".")))
                .distinct()
                .toList();
    }

    static Stream<String> parts(@Nullable String given) {
        return given == null ? Stream.empty() : Stream.of(given.split(",", -1)).map(String::strip);
    }

    static boolean newestFirst(@Nullable String order) {
        if (order != null && !order.strip().matches("(?i)newest|oldest")) {
            throw Parameters.invalid("order", order, "Give oldest or newest.");
        }
        return order != null && order.strip().equalsIgnoreCase("newest");
    }
}
