package dev.holdfast.backup;

import dev.holdfast.commands.backup.TargetUrl;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Objects in memory. A hook runs before each call and within each listing, where it can fail the call or let others act. */
final class MemoryStore implements Store {
    interface Hook {
        void before(String verb, String name) throws IOException;
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Stored(byte[] bytes, Instant modified) {}

    final NavigableMap<String, Stored> objects = new ConcurrentSkipListMap<>();
    final AtomicLong sent = new AtomicLong();
    final AtomicLong fetched = new AtomicLong();
    volatile Instant now = Instant.parse("2027-01-01T00:00:00Z");
    volatile Hook hook = (verb, name) -> {};
    /** A directory lists in an order of its own. */
    Comparator<String> order = Comparator.naturalOrder();

    Target target(int threads, RandomGenerator names) {
        return new Target("test", new Session(this, new Keys(new byte[Keys.BYTES]), () -> now, names, threads));
    }

    List<String> names(String suffix) {
        return objects.keySet().stream().filter(name -> name.endsWith(suffix)).toList();
    }

    long bytes() {
        return objects.values().stream()
                .mapToLong(stored -> stored.bytes().length)
                .sum();
    }

    @Override
    public TargetUrl url() {
        return new TargetUrl("s3://memory");
    }

    @Override
    public boolean get(String name, Buffer into) throws IOException {
        hook.before("get", name);
        Stored stored = objects.get(name);
        if (stored == null) {
            return false;
        }
        fetched.addAndGet(stored.bytes().length);
        return into.fill(new ByteArrayInputStream(stored.bytes()), stored.bytes().length);
    }

    @Override
    public void put(String name, Buffer bytes) throws IOException {
        hook.before("put", name);
        sent.addAndGet(bytes.length());
        objects.put(name, new Stored(bytes.copy(), now));
    }

    @Override
    public void putIfAbsent(String name, Buffer bytes) throws IOException {
        hook.before("put", name);
        sent.addAndGet(bytes.length());
        objects.putIfAbsent(name, new Stored(bytes.copy(), now));
    }

    @Override
    public void delete(String name) throws IOException {
        hook.before("delete", name);
        objects.remove(name);
    }

    @Override
    public void list(String prefix, Consumer<Entry> each) throws IOException {
        hook.before("list", prefix);
        for (String last = null; ; ) {
            String after = last;
            Optional<Map.Entry<String, Stored>> next = objects.subMap(prefix, prefix + "~").entrySet().stream()
                    .filter(object -> after == null || order.compare(object.getKey(), after) > 0)
                    .min(Map.Entry.comparingByKey(order));
            if (next.isEmpty()) {
                return;
            }
            last = next.get().getKey();
            each.accept(new Entry(
                    last,
                    next.get().getValue().bytes().length,
                    next.get().getValue().modified()));
            hook.before("page", prefix);
        }
    }
}
