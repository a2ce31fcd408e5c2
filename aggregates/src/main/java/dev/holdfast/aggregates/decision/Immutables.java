package dev.holdfast.aggregates.decision;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Changed copies of unmodifiable maps and sets. They keep their order, so that a seed replays exactly. */
public final class Immutables {
    private Immutables() {}

    public static <K, V> Map<K, V> with(Map<K, V> map, K key, V value) {
        Map<K, V> copy = new LinkedHashMap<>(map);
        copy.put(key, value);
        return Collections.unmodifiableMap(copy);
    }

    public static <K, V> Map<K, V> without(Map<K, V> map, K key) {
        Map<K, V> copy = new LinkedHashMap<>(map);
        copy.remove(key);
        return Collections.unmodifiableMap(copy);
    }

    public static <T> Set<T> with(Set<T> set, T member) {
        Set<T> copy = new LinkedHashSet<>(set);
        copy.add(member);
        return Collections.unmodifiableSet(copy);
    }

    public static <T> Set<T> without(Set<T> set, T member) {
        Set<T> copy = new LinkedHashSet<>(set);
        copy.remove(member);
        return Collections.unmodifiableSet(copy);
    }

    public static <T> List<T> plus(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
