package dev.holdfast.backup;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.TargetUrl;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One operation's use of a store. Once data has moved, it waits out an outage. A listing that is repeated repeats its entries. */
final class PatientStore implements Store {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 5_000;

    private final Store store;
    private final InstantSource clock;
    private volatile boolean progressed;

    private interface Call {
        void run() throws IOException;
    }

    PatientStore(Store store, InstantSource clock) {
        this.store = store;
        this.clock = clock;
    }

    @Override
    public TargetUrl url() {
        return store.url();
    }

    @Override
    public boolean get(String name, Buffer into) throws IOException {
        AtomicBoolean found = new AtomicBoolean();
        persist(name, () -> found.set(store.get(name, into)));
        return found.get();
    }

    @Override
    public void put(String name, Buffer bytes) throws IOException {
        persist(name, () -> store.put(name, bytes));
    }

    @Override
    public void putIfAbsent(String name, Buffer bytes) throws IOException {
        persist(name, () -> store.putIfAbsent(name, bytes));
    }

    @Override
    public void delete(String name) throws IOException {
        store.delete(name);
    }

    @Override
    public void list(String prefix, Consumer<Entry> each) throws IOException {
        persist("", () -> store.list(prefix, each));
    }

    private void persist(String name, Call call) throws IOException {
        Instant end = clock.instant().plus(PATIENCE);
        for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            try {
                call.run();
                if (name.startsWith(DataName.ROOT)) {
                    progressed = true;
                }
                return;
            } catch (TargetException e) {
                if (e.kind() != Kind.UNREACHABLE
                        || !progressed
                        || clock.instant().isAfter(end)) {
                    throw e;
                }
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException e) {
                throw Workers.interrupted();
            }
        }
    }
}
