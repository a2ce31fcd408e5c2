package dev.holdfast.server.runtime.processor;

import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How far each reader of the log is behind it, and whether it is getting on. */
@Singleton
public final class ProcessorLags {
    /** Axon stores the token of a processor that had nothing to handle only every 5 s. */
    public static final Duration STALL = Duration.ofSeconds(15);

    private static final String STATE_TOPIC = "kafka-state";
    private static final Lag NOT_STARTED = new Lag(0, 0, Duration.ZERO, false);

    /** {@code waiting} is the age of the oldest event that the reader has yet to handle. */
    public record Lag(long position, long events, Duration waiting, boolean stalled) {}

    public record Sample(long head, Map<String, Lag> byProcessor) {}

    private record Reader(
            String name, long position, @Nullable OffsetDateTime next, long head) {}

    private record Standing(long position, long sinceNanos) {}

    private final Sql sql;
    private final Peers peers;
    private final Map<String, Standing> behind = new HashMap<>();
    private volatile long ofSagas;

    ProcessorLags(Sql sql, Peers peers) {
        this.sql = sql;
        this.peers = peers;
    }

    /** How many events the sagas were behind at the last look. */
    public long ofSagas() {
        return ofSagas;
    }

    /** The position that all of these processors have reached. */
    public long slowestOf(Set<String> processors) {
        Map<String, Lag> lags = sample().byProcessor();
        return processors.stream()
                .mapToLong(name -> lags.getOrDefault(name, NOT_STARTED).position())
                .min()
                .orElseThrow();
    }

    /** It is also taken every second, so that a stall is timed from its start whether or not anyone asks. */
    public synchronized Sample sample() {
        List<Reader> readers = sql.query(
                """
                select name, reached, (select time from events where position = reached + 1),
                       (select coalesce(max(position), 0) from events)
                from (select processor, coalesce((convert_from(token, 'UTF8')::json ->> 'globalIndex')::bigint, 0) from processor_tokens
                      union all select ?, ?) readers (name, reached)
                order by name""",
                row -> new Reader(
                        row.getString(1), row.getLong(2), row.getObject(3, OffsetDateTime.class), row.getLong(4)),
                STATE_TOPIC,
                peers.leadersStatePosition());
        Map<String, Lag> lags = new TreeMap<>();
        readers.forEach(reader -> lags.put(reader.name(), judge(reader)));
        ofSagas = lags.getOrDefault("sagas", NOT_STARTED).events();
        return new Sample(readers.get(0).head(), lags);
    }

    private Lag judge(Reader reader) {
        OffsetDateTime next = reader.next();
        if (next == null) {
            behind.remove(reader.name());
            return new Lag(reader.position(), 0, Duration.ZERO, false);
        }
        Standing standing = behind.merge(
                reader.name(),
                new Standing(reader.position(), System.nanoTime()),
                (before, now) -> before.position() == now.position() ? before : now);
        Duration waiting = Duration.between(next.toInstant(), Instant.now());
        return new Lag(
                reader.position(),
                reader.head() - reader.position(),
                waiting.isNegative() ? Duration.ZERO : waiting,
                System.nanoTime() - standing.sinceNanos() > STALL.toNanos());
    }
}
