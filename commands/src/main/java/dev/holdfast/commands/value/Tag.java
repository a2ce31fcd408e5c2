package dev.holdfast.commands.value;

import dev.holdfast.commands.refusal.RefusalCode;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A word that an operator gives to nodes: their zone, or something that volumes can ask for, such as {@code ssd}. */
public record Tag(String value) implements Text {
    public static final int MAX_COUNT = 32;

    public Tag {
        value = Names.check("tag or zone", value);
    }

    /** Sorted and without repeats, so that the order in which they were typed does not matter. */
    public static List<Tag> normalise(Collection<? extends @Nullable Tag> tags) {
        if (tags.size() > MAX_COUNT || tags.stream().anyMatch(Objects::isNull)) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "There are too many tags, or one is null.", "Give at most " + MAX_COUNT + " strings.");
        }
        return tags.stream()
                .<Tag>map(Objects::requireNonNull)
                .distinct()
                .sorted(Comparator.comparing(Tag::value))
                .toList();
    }

    @Override
    public String toString() {
        return value;
    }
}
