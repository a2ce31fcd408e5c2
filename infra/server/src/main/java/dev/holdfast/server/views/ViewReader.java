package dev.holdfast.server.views;

import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.EventTail;
import dev.holdfast.server.log.LogSource;
import dev.holdfast.server.log.Sequencer;
import dev.holdfast.server.peers.Notifier;
import dev.holdfast.server.support.CallBatcher;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManagerFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the views. A read waits until they hold everything that was committed before it arrived. */
@Singleton
public final class ViewReader {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private record Stamped<T>(long position, T value) {}

    private final Views views;
    private final Sequencer sequencer;
    private final LogSource source;
    private final Consumer<String> others;
    private final ViewPosition position = new ViewPosition(() -> peek(Views::position));
    private final Supplier<Optional<ClusterSummary>> cluster = remembering(Views::cluster);

    ViewReader(
            EntityManagerFactory sessions,
            Documents documents,
            Sequencer sequencer,
            EventLog log,
            EventTail tail,
            Notifier notifier) {
        this.others = notifier.on("views", reached -> position.reached(Long.parseLong(reached)));
        this.views = new Views(sessions, documents);
        this.sequencer = sequencer;
        this.source =
                new LogSource(log, tail, LogSource.SHORT_WAIT, logged -> logged.event() instanceof OperationEnded);
    }

    public <T> T read(Function<Views, T> query) {
        awaitHead();
        return peek(query);
    }

    /** A position that the views hold, at or after that of every event committed before the call. */
    public long awaitHead() {
        long head = sequencer.catchUp();
        if (position.known() < head) {
            source.hurry();
            position.await(head, TIMEOUT);
        }
        return head;
    }

    /** Reads what the views hold now, which may be behind the log. */
    public <T> T peek(Function<Views, T> query) {
        return query.apply(views);
    }

    /** A {@link #peek} that is made again only once the views are known to have moved on. Within a {@link #read}, it is as fresh as that. */
    public <T> Supplier<T> remembering(Function<Views, T> query) {
        AtomicReference<@Nullable Stamped<T>> last = new AtomicReference<>();
        CallBatcher<Long, T> runs = new CallBatcher<>(wanted -> {
            Stamped<T> known = last.get();
            if (known == null || known.position() < Collections.max(wanted)) {
                known = new Stamped<>(position.known(), peek(query));
                last.set(known);
            }
            return known.value();
        });
        return () -> {
            long wanted = position.known();
            Stamped<T> known = last.get();
            return known != null && known.position() >= wanted ? known.value() : runs.get(wanted);
        };
    }

    /** For those who ask often, and can do with what the views hold now. */
    public Optional<ClusterSummary> peekCluster() {
        return cluster.get();
    }

    /** A position that the views have reached, which is at or after that of every read so far. */
    public long known() {
        return position.known();
    }

    /** What the views' processor reads, which a reader that waits hurries along. */
    public LogSource source() {
        return source;
    }

    public void reached(long reached) {
        position.reached(reached);
        others.accept(Long.toString(reached));
    }
}
