package dev.holdfast.server.log;

import jakarta.inject.Singleton;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.axonframework.common.stream.BlockingStream;
import org.axonframework.eventhandling.GlobalSequenceTrackingToken;
import org.axonframework.eventhandling.TrackedEventMessage;
import org.axonframework.eventhandling.TrackingToken;
import org.axonframework.messaging.StreamableMessageSource;
import org.jspecify.annotations.Nullable;

/** Feeds Axon's processors by position, and wakes them when the sequencer has more. Axon's own source polls twice a second. */
@Singleton
public final class LogSource implements StreamableMessageSource<TrackedEventMessage<?>> {
    private static final int FETCH = 500;

    private final EventLog log;
    private final Sequencer sequencer;

    LogSource(EventLog log, Sequencer sequencer) {
        this.log = log;
        this.sequencer = sequencer;
    }

    @Override
    public TrackingToken createTailToken() {
        return new GlobalSequenceTrackingToken(0);
    }

    @Override
    public TrackingToken createHeadToken() {
        return new GlobalSequenceTrackingToken(sequencer.catchUp());
    }

    @Override
    public BlockingStream<TrackedEventMessage<?>> openStream(@Nullable TrackingToken token) {
        return new LogStream(token == null ? 0 : token.position().orElse(0));
    }

    private final class LogStream implements BlockingStream<TrackedEventMessage<?>> {
        private final Deque<TrackedEventMessage<?>> fetched = new ArrayDeque<>();
        private final Semaphore news = new Semaphore(0);
        private final Runnable listener = this::announce;
        private volatile Runnable callback = () -> {};
        private long position;

        LogStream(long position) {
            this.position = position;
            sequencer.listen(listener);
        }

        @Override
        public Optional<TrackedEventMessage<?>> peek() {
            TrackedEventMessage<?> recent = fetched.isEmpty() ? sequencer.recent(position + 1) : null;
            if (recent != null) {
                fetched.add(recent);
                position++;
            } else if (fetched.isEmpty() && position < sequencer.head()) {
                for (StoredEvent event : log.after(position, FETCH)) {
                    fetched.add(PositionedMessage.of(event));
                    position = event.position();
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
            sequencer.unlisten(listener);
        }

        private void announce() {
            news.release();
            callback.run();
        }
    }
}
