package dev.holdfast.server.log;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.server.peers.Notifier;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.axonframework.eventhandling.TrackedEventMessage;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The end of the log as far as this server knows it, and its last events, which spares each processor reading and decoding them. */
@Singleton
public final class EventTail {
    private static final Logger LOG = Logger.getLogger(EventTail.class);
    private static final int RECENT = 4096;

    private final List<BiConsumer<Long, Long>> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<Logged>> followers = new CopyOnWriteArrayList<>();
    private final AtomicLong head = new AtomicLong();
    private final Consumer<String> others;
    private final AtomicReferenceArray<@Nullable TrackedEventMessage<?>> recent = new AtomicReferenceArray<>(RECENT);

    EventTail(Notifier notifier) {
        this.others = notifier.on("log", position -> note(Long.parseLong(position)));
    }

    /** It is at or after every event that this server has committed. */
    public long head() {
        return head.get();
    }

    /** Gives the follower each event that this server appends, in order, before the next batch begins. */
    public void follow(Consumer<Logged> follower) {
        followers.add(follower);
    }

    /** The event at that position, if this server has appended it lately. */
    public Optional<Logged> logged(long position) {
        return Optional.ofNullable(recent(position)).map(message -> PositionedMessage.logged(message.getMetaData()));
    }

    @Nullable
    TrackedEventMessage<?> recent(long position) {
        TrackedEventMessage<?> message = recent.get(Math.floorMod(position, RECENT));
        return message != null && message.trackingToken().position().orElse(0) == position ? message : null;
    }

    /** The listener hears of the positions that are new: after the first, and up to the second. */
    void listen(BiConsumer<Long, Long> listener) {
        listeners.add(listener);
    }

    /** For an event that is committed. */
    void keep(LogEntry stored, Logged logged) {
        recent.set(Math.floorMod(stored.position(), RECENT), PositionedMessage.of(stored, logged));
        for (Consumer<Logged> follower : followers) {
            try {
                follower.accept(logged);
            } catch (RuntimeException e) {
                LOG.errorf(e, "Event %s is committed, but could not be followed", stored.id());
            }
        }
    }

    /** Wakes the processors, here and on the other servers, if the position is news. */
    void announce(long position) {
        if (note(position)) {
            others.accept(Long.toString(position));
        }
    }

    private boolean note(long position) {
        long before = head.getAndAccumulate(position, Math::max);
        if (before < position) {
            listeners.forEach(listener -> listener.accept(before, position));
        }
        return before < position;
    }
}
