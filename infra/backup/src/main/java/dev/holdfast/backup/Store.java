package dev.holdfast.backup;

import dev.holdfast.commands.backup.TargetUrl;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Named objects, each of which is replaced whole or not at all. What a call has done, every later call sees. It is thread-safe. */
interface Store extends Closeable {
    /** @param modified by the target's clock */
    record Entry(String name, long size, Instant modified) {}

    TargetUrl url();

    /** Returns false if there is no such object. */
    boolean get(String name, Buffer into) throws IOException;

    void put(String name, Buffer bytes) throws IOException;

    /** Leaves an object that exists as it is. Read it back to learn which was kept. */
    void putIfAbsent(String name, Buffer bytes) throws IOException;

    /** The object need not exist. */
    void delete(String name) throws IOException;

    /** All objects under a prefix that ends with a slash, in any order. One that comes or goes meanwhile may be left out. */
    void list(String prefix, Consumer<Entry> each) throws IOException;

    /** Makes or renews an empty object. */
    default void touch(String name) throws IOException {
        put(name, new Buffer());
    }

    default List<Entry> list(String prefix) throws IOException {
        List<Entry> entries = new ArrayList<>();
        list(prefix, entries::add);
        return entries;
    }

    /** Unlike the other calls, this works in a place that is no target yet. */
    default boolean hasAny(String prefix) throws IOException {
        return !list(prefix).isEmpty();
    }

    @Override
    default void close() {}
}
