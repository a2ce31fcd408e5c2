package dev.holdfast.projections.store;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A query's {@code where}, with its values kept apart from its text. */
final class Conditions {
    private final StringJoiner text = new StringJoiner(" and ", " where ", "").setEmptyValue("");
    private final List<Object> values = new ArrayList<>();

    /** Each {@code ?} stands for one of the values. One with a number repeats an earlier value. */
    Conditions and(String condition, Object... given) {
        String[] parts = condition.split("\\?(?!\\d)", -1);
        StringBuilder numbered = new StringBuilder(parts[0]);
        for (int i = 0; i < given.length; i++) {
            values.add(given[i]);
            numbered.append('?').append(values.size()).append(parts[i + 1]);
        }
        text.add(numbered);
        return this;
    }

    /** With none wanted, any will do. */
    Conditions among(String column, List<String> wanted) {
        return wanted.isEmpty() ? this : and(column + " in (?)", wanted);
    }

    String where() {
        return text.toString();
    }

    Object[] values() {
        return values.toArray();
    }
}
