package system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A client that writes random blocks, reads others back and flushes now and then, until it is stopped or meets an error. */
public final class VerifyingWriter implements AutoCloseable {
    private static final int WRITES_PER_FLUSH = 16;
    private static final Duration GENTLE = Duration.ofMillis(30);

    private final Ledger ledger;
    private final Duration pause;
    private final Thread thread;
    private final AtomicLong writes = new AtomicLong();
    private final AtomicLong longestPauseNanos = new AtomicLong();
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private final List<String> wrongReads = new CopyOnWriteArrayList<>();
    private volatile boolean stopping;
    private volatile long startNanos = System.nanoTime();

    private VerifyingWriter(String uri, Ledger ledger, Duration pause) {
        this.ledger = ledger;
        this.pause = pause;
        NbdClient client = Unchecked.get(() -> NbdClient.open(uri));
        thread = new Thread(() -> run(client), "verifying-writer");
        thread.setDaemon(true);
    }

    public static VerifyingWriter start(String uri, Ledger ledger) {
        return start(uri, ledger, GENTLE);
    }

    /** It rests for {@code pause} after each write. The ledger is the writer's until it has stopped. */
    public static VerifyingWriter start(String uri, Ledger ledger, Duration pause) {
        VerifyingWriter writer = new VerifyingWriter(uri, ledger, pause);
        writer.thread.start();
        return writer;
    }

    /** Waits until more writes have been acknowledged and flushed, which shows that I/O is not held. */
    public void awaitProgress() {
        long enough = writes.get() + WRITES_PER_FLUSH + 1;
        Await.until("more writes", () -> writes.get() >= enough || !thread.isAlive());
        assertNoErrors();
    }

    /** Flushes and disconnects. A writer whose I/O stays held is cut off, which counts as an error. */
    public void stop() {
        stopping = true;
        Unchecked.run(() -> thread.join(Await.PATIENCE.toMillis()));
        abort();
    }

    /** Cuts the connection without a flush, even while I/O is held. */
    public void abort() {
        thread.interrupt();
        Unchecked.run(thread::join);
    }

    public long writes() {
        return writes.get();
    }

    /** How long its present write, with its read and flush, has taken so far. */
    public Duration currentPause() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    /** The longest that a write with its read and flush took. */
    public Duration longestPause() {
        return Duration.ofNanos(longestPauseNanos.get());
    }

    /** Failed requests and lost connections. The first one ends the writer. */
    public List<String> errors() {
        return List.copyOf(errors);
    }

    public List<String> wrongReads() {
        return List.copyOf(wrongReads);
    }

    /** Stops, and requires that there was no error and no wrong read. */
    @Override
    public void close() {
        stop();
        assertNoErrors();
    }

    private void assertNoErrors() {
        assertThat(errors).as("the writer's I/O errors").isEmpty();
        assertThat(wrongReads).as("the writer's wrong reads").isEmpty();
    }

    private void run(NbdClient client) {
        SplittableRandom random = new SplittableRandom();
        try (client) {
            while (!stopping) {
                startNanos = System.nanoTime();
                ledger.write(client, random.nextInt(ledger.blocks()), 1);
                ledger.readBack(client, random.nextInt(ledger.blocks())).ifPresent(wrongReads::add);
                if (writes.incrementAndGet() % WRITES_PER_FLUSH == 0) {
                    ledger.flush(client);
                }
                longestPauseNanos.accumulateAndGet(System.nanoTime() - startNanos, Math::max);
                LockSupport.parkNanos(pause.toNanos());
            }
            ledger.flush(client);
        } catch (IOException e) {
            errors.add(e.toString());
        }
    }
}
