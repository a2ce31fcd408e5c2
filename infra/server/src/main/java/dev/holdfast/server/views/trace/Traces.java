package dev.holdfast.server.views.trace;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Ticker;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Sends each operation as one OpenTelemetry trace when it has ended. The spans are made from the log, so they are whole
 * even if the steps ran on several servers, or across a restart. Without an endpoint, none of the SDK is loaded.
 */
@Singleton
public final class Traces {
    private static final int MOST_WAITING = 10_000;

    private final LaunchSettings launch;
    private final ViewReader views;
    private final EventLog log;
    private final Sql sql;
    private final BlockingQueue<OperationId> waiting = new LinkedBlockingQueue<>(MOST_WAITING);

    Traces(LaunchSettings launch, ViewReader views, EventLog log, Sql sql) {
        this.launch = launch;
        this.views = views;
        this.log = log;
        this.sql = sql;
    }

    /** So that an operator who has an operation's ID can find its trace. */
    static String idOf(OperationId operation) {
        return Secrets.hash(operation.value()).substring(0, 32);
    }

    /** Returns what stops it. */
    public Runnable start() {
        URI endpoint = launch.traces();
        if (endpoint == null) {
            return () -> {};
        }
        OperationSpans spans = new OperationSpans(endpoint, launch.instance());
        Ticker ticker = Ticker.every(Duration.ofMillis(250), "traces", () -> record(spans));
        return () -> {
            ticker.stop();
            spans.close();
        };
    }

    /** A trace for which there is no room is dropped: nothing waits for tracing. */
    void send(OperationId ended) {
        if (launch.traces() != null) {
            waiting.offer(ended);
        }
    }

    private void record(OperationSpans spans) {
        for (OperationId id = waiting.poll(); id != null; id = waiting.poll()) {
            OperationId ended = id;
            List<Logged> events = log
                    .at(sql.query("select position from view_audit where operation = ?", row -> row.getLong(1), ended))
                    .stream()
                    .map(LogEntry::decode)
                    .toList();
            views.peek(now -> now.operation(ended)).ifPresent(operation -> spans.record(operation, events));
        }
    }
}
