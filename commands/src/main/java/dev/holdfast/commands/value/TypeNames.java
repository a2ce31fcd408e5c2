package dev.holdfast.commands.value;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Finds the named members of a sealed family, and spells enum constants the way they are stored and sent. */
public final class TypeNames {
    private TypeNames() {}

    /** Every concrete type under {@code family}, by its {@link TypeName}. */
    public static <T> Map<String, Class<? extends T>> of(Class<T> family) {
        Map<String, Class<? extends T>> found = new TreeMap<>();
        collect(family, found);
        return Collections.unmodifiableMap(found);
    }

    private static <T> void collect(Class<? extends T> type, Map<String, Class<? extends T>> found) {
        if (type.isSealed()) {
            for (Class<?> member : type.getPermittedSubclasses()) {
                collect(member.asSubclass(type), found);
            }
        } else if (!found.computeIfAbsent(named(type).value(), name -> type).equals(type)) {
            throw new IllegalStateException("Two types are named " + named(type).value());
        }
    }

    public static TypeName named(Class<?> type) {
        return requireNonNull(type.getAnnotation(TypeName.class), () -> type + " has no @TypeName");
    }

    /** {@code IN_SYNC} is spelled {@code in-sync}. */
    public static String spell(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
