package dev.holdfast.cli.audit;

import dev.holdfast.projections.audit.Explanation;
import dev.holdfast.projections.audit.Question;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A name on the command line: {@code db}, {@code volume db} or {@code volume/db}. */
record Subject(Explanation.@Nullable Kind kind, String name) {
    static Subject parse(List<String> words) {
        List<String> parts = words.size() == 1 ? List.of(words.get(0).split("/", 2)) : words;
        return parts.size() == 1
                ? new Subject(null, parts.get(0))
                : new Subject(Question.kindOf(parts.get(0)), parts.get(1));
    }
}
