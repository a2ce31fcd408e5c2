package dev.holdfast.server.views.replay;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.store.BatchProjector;
import dev.holdfast.server.log.EventLog;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Folds the log from its start into {@link ShadowTables}. It never runs ahead of the live processors, so that it can always be brought to
 * exactly where they stand. It has no processor of its own and tells nobody, so no saga, agent or topic sees an event twice.
 */
final class ViewReplay {
    static final int BATCH = 2000;

    /** How far the processors of the views and of the open orders have come. */
    record Positions(long views, long orders) {
        long lowest() {
            return Math.min(views, orders);
        }

        long highest() {
            return Math.max(views, orders);
        }
    }

    private final ReplayConnection connection;
    private final EventLog log;
    private final BatchProjector projector;
    private final Function<LogEntry, Logged> decode;
    private Positions reached = new Positions(0, 0);
    private @Nullable LogEntry last;

    ViewReplay(ReplayConnection connection, EventLog log, BatchProjector projector, Function<LogEntry, Logged> decode) {
        this.connection = connection;
        this.log = log;
        this.projector = projector;
        this.decode = decode;
    }

    Positions reached() {
        return reached;
    }

    /** A processor commits its token together with its rows. */
    Positions live() {
        return new Positions(token("views"), token("orders"));
    }

    /** {@code progress} gets the position after each batch. */
    void advance(Positions goal, LongConsumer progress) {
        LogEntry seen = last;
        if (goal.views() < reached.views()
                || goal.orders() < reached.orders()
                || (seen != null && !log.holds(seen.position(), new EventId(seen.id())))) {
            throw RefusalCode.UNAVAILABLE.exception("The log was replaced while it was being replayed.", "Try again.");
        }
        long position = reached.lowest();
        while (position < goal.highest()) {
            List<LogEntry> batch = log.after(position, BATCH).stream()
                    .filter(event -> event.position() <= goal.highest())
                    .toList();
            if (batch.isEmpty()) {
                break;
            }
            List<Logged> events = batch.stream().map(decode).toList();
            projector.project(
                    between(events, reached.views(), goal.views()), between(events, reached.orders(), goal.orders()));
            last = batch.get(batch.size() - 1);
            position = last.position();
            progress.accept(position);
        }
        reached = goal;
    }

    private static List<Logged> between(List<Logged> events, long after, long upTo) {
        return events.stream()
                .filter(event -> event.position() > after && event.position() <= upTo)
                .toList();
    }

    private long token(String processor) {
        return connection
                .query(
                        "select token from processor_tokens where processor = ? and token is not null",
                        row -> Json.read(row.getBytes(1), JsonNode.class)
                                .required("globalIndex")
                                .asLong(),
                        processor)
                .stream()
                .findFirst()
                .orElse(0L);
    }
}
