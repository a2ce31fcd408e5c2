package dev.holdfast.projections.store;

import static java.util.Objects.requireNonNull;

import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of {@link Rows} as plain columns, read from its mapping, so that a batch or a replay covers every view without a list of its own.
 *
 * <p>A batch writes all its rows of a table in one statement, and a replay by {@code COPY}. Hibernate's stateless session
 * has an update for each row, even with JDBC batching, and creates are slower with it.
 */
public final class ViewTable {
    private static final Map<Class<?>, String> TYPES = Map.of(
            String.class, "text",
            long.class, "bigint",
            boolean.class, "boolean",
            Instant.class, "timestamptz",
            String[].class, "text[]");
    private static final Map<Class<?>, ViewTable> BY_ROW = Stream.of(Rows.class.getDeclaredClasses())
            .filter(row -> row.isAnnotationPresent(Table.class))
            .collect(Collectors.toMap(row -> row, ViewTable::new));

    private static final List<ViewTable> ALL = BY_ROW.values().stream()
            .sorted(Comparator.comparing(ViewTable::name))
            .toList();

    private final Class<?> row;
    private final List<Field> fields;
    private final List<String> columns;

    private ViewTable(Class<?> row) {
        this.row = row;
        this.fields = Stream.of(row.getSuperclass(), row)
                .flatMap(type -> Stream.of(type.getDeclaredFields()))
                // Hibernate adds fields of its own, whose names start with a dollar.
                .filter(field -> !Modifier.isStatic(field.getModifiers())
                        && !field.getName().startsWith("$"))
                .sorted(Comparator.comparing(field -> !field.isAnnotationPresent(Id.class)))
                .toList();
        fields.forEach(field -> field.setAccessible(true));
        this.columns = fields.stream().map(Field::getName).toList();
    }

    /** By name. */
    public static List<ViewTable> all() {
        return ALL;
    }

    static ViewTable of(Class<?> row) {
        return requireNonNull(BY_ROW.get(row));
    }

    public String name() {
        return row.getAnnotation(Table.class).name();
    }

    /** What users call it, such as {@code volumes}. */
    public String view() {
        return name().replaceFirst("^view_", "");
    }

    /** They have the names of the fields, and the key comes first. */
    public List<String> columns() {
        return columns;
    }

    /** In SQL, for each column. */
    public List<String> types() {
        return fields.stream()
                .map(field -> requireNonNull(TYPES.get(field.getType())))
                .toList();
    }

    /** The current row of a query for all {@link #columns}. */
    public List<@Nullable Object> valuesIn(ResultSet result) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>(columns.size());
        for (int column = 1; column <= columns.size(); column++) {
            values.add(result.getObject(column));
        }
        return values;
    }

    /** A value as PostgreSQL reads it. The items of an array are names, which need no quotes but for the word NULL. */
    public static @Nullable String textOf(@Nullable Object value) {
        if (value instanceof String[] names) {
            return names.length == 0 ? "{}" : "{\"" + String.join("\",\"", names) + "\"}";
        }
        return value == null ? null : value.toString();
    }

    /** Whether it holds documents, which a fold reads back and replaces. Other tables are only added to. */
    public boolean holdsDocuments() {
        return DocumentRow.class.isAssignableFrom(row);
    }

    List<@Nullable Object> valuesOf(Object instance) {
        List<@Nullable Object> values = new ArrayList<>(fields.size());
        try {
            for (Field field : fields) {
                values.add(field.get(instance));
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
        return values;
    }

    DocumentRow rowOf(List<@Nullable Object> values) {
        try {
            Constructor<?> blank = row.getDeclaredConstructor();
            blank.setAccessible(true);
            DocumentRow instance = (DocumentRow) blank.newInstance();
            for (int i = 0; i < fields.size(); i++) {
                fields.get(i).set(instance, values.get(i));
            }
            return instance;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
