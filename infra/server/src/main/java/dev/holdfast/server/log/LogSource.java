package dev.holdfast.server.log;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.event.Logged;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.axonframework.common.stream.BlockingStream;
import org.axonframework.eventhandling.GlobalSequenceTrackingToken;
import org.axonframework.eventhandling.TrackedEventMessage;
import org.axonframework.eventhandling.TrackingToken;
import org.axonframework.messaging.StreamableMessageSource;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one of Axon's processors by position. An event that someone is likely to wait for wakes it at once. Others wait a moment for
 * company, since a batch costs a transaction however small it is. Axon's own source polls twice a second.
 */
public final class LogSource implements StreamableMessageSource<TrackedEventMessage<?>> {
    /** How long events wait for company if users or agents read their effect, and if nobody does. */
    public static final Duration SHORT_WAIT = Duration.ofMillis(25);

    public static final Duration LONG_WAIT = Duration.ofMillis(100);

    private static final int FETCH = 500;

    private final EventLog log;
    private final EventTail tail;
    private final Predicate<Logged> urgent;
    private final Executor later;
    private final Set<LogStream> streams = ConcurrentHashMap.newKeySet();
    private final AtomicLong released = new AtomicLong();
    private final AtomicBoolean timed = new AtomicBoolean();

    public LogSource(EventLog log, EventTail tail, Duration wait, Predicate<Logged> urgent) {
        this.log = log;
        this.tail = tail;
        this.urgent = urgent;
        this.later = CompletableFuture.delayedExecutor(wait.toMillis(), TimeUnit.MILLISECONDS, Runnable::run);
        tail.listen(this::consider);
    }

    @Override
    public TrackingToken createTailToken() {
        return new GlobalSequenceTrackingToken(0);
    }

    @Override
    public BlockingStream<TrackedEventMessage<?>> openStream(@Nullable TrackingToken token) {
        LogStream stream = new LogStream(token == null ? 0 : token.position().orElse(0));
        streams.add(stream);
        hurry();
        return stream;
    }

    /** Lets the processor have all that there is. */
    public void hurry() {
        long head = tail.head();
        if (released.getAndAccumulate(head, Math::max) < head) {
            streams.forEach(LogStream::wake);
        }
    }

    /** An event that another server has appended is not known yet, and so counts as urgent. */
    private void consider(long after, long upTo) {
        for (long position = upTo; position > after; position--) {
            if (tail.logged(position).map(urgent::test).orElse(true)) {
                hurry();
                return;
            }
        }
        if (timed.compareAndSet(false, true)) {
            later.execute(() -> {
                timed.set(false);
                hurry();
            });
        }
    }

    private final class LogStream implements BlockingStream<TrackedEventMessage<?>> {
        private final Deque<TrackedEventMessage<?>> fetched = new ArrayDeque<>();
        private final Semaphore news = new Semaphore(0);
        private volatile Runnable callback = () -> {};
        private long position;

        LogStream(long position) {
            this.position = position;
        }

        @Override
        public Optional<TrackedEventMessage<?>> peek() {
            if (fetched.isEmpty() && position < released.get()) {
                TrackedEventMessage<?> recent = tail.recent(position + 1);
                if (recent != null) {
                    fetched.add(recent);
                    position++;
                } else {
                    for (LogEntry event : log.after(position, FETCH)) {
                        fetched.add(PositionedMessage.of(event, event.decode()));
                        position = event.position();
                    }
                }
            }
            return Optional.ofNullable(fetched.peek());
        }

        @Override
        public boolean hasNextAvailable(int timeout, TimeUnit unit) throws InterruptedException {
            news.drainPermits();
            return peek().isPresent() || (news.tryAcquire(timeout, unit) && peek().isPresent());
        }

        @Override
        public TrackedEventMessage<?> nextAvailable() throws InterruptedException {
            boolean available = false;
            while (!available) {
                available = hasNextAvailable(1, TimeUnit.SECONDS);
            }
            return fetched.remove();
        }

        @Override
        public boolean setOnAvailableCallback(Runnable onAvailable) {
            callback = onAvailable;
            return true;
        }

        @Override
        public void close() {
            streams.remove(this);
        }

        void wake() {
            news.release();
            callback.run();
        }
    }
}
