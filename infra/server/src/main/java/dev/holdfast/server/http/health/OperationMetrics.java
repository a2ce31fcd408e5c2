package dev.holdfast.server.http.health;

import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.server.runtime.node.OperationProgress;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The metrics of operations. The counters are of the whole log, so every server has the same, and no restart resets them. */
@Singleton
final class OperationMetrics {
    private final Sql sql;
    private final Documents documents;
    private final OperationProgress progress;
    private final Map<List<String>, Long> ended = new HashMap<>();
    private long counted;

    OperationMetrics(Sql sql, Documents documents, OperationProgress progress) {
        this.sql = sql;
        this.documents = documents;
        this.progress = progress;
    }

    /** Every kind is listed from the start, or Prometheus would miss the rise from nothing to 1. */
    void addTo(PrometheusText out, long head) {
        running(out);
        Map<List<String>, Long> counts = endedUpTo(head);
        PrometheusText.Family family =
                out.counter("operations_ended", "Operations that have ended, by kind and by how.");
        for (OperationKind kind : OperationKind.values()) {
            Stream.of(OperationState.values())
                    .filter(state -> state != OperationState.RUNNING)
                    .map(TypeNames::spell)
                    .forEach(state -> family.add(
                            counts.getOrDefault(List.of(TypeNames.spell(kind), state), 0L),
                            "kind",
                            TypeNames.spell(kind),
                            "state",
                            state));
        }
        out.gauge("operations_parked", "Operations that an error has stopped until a server starts.")
                .add(sql.query(
                                "select count(distinct coalesce(operation_id, event_id)) from parked_events",
                                row -> row.getLong(1))
                        .get(0));
    }

    private void running(PrometheusText out) {
        List<OperationView> running = sql.query(
                "select document from view_operations where state = 'running'",
                row -> documents.read(row.getString(1), OperationView.class));
        Instant now = Instant.now();
        byKind(out.gauge("operations_running", "Operations that are running, by kind."), running, Stream::count);
        byKind(
                out.gauge("saga_age_seconds", "The age of the oldest running operation of the kind."),
                running,
                views ->
                        longest(views.map(view -> Duration.between(view.header().startedAt(), now))));
        byKind(
                out.gauge(
                        "saga_active_seconds",
                        "The longest that a running operation of the kind has run, less its copies and its waits for them."),
                running,
                views -> longest(views.map(view -> ActiveTime.of(view.header().startedAt(), view.steps(), now))));
        long remaining = running.stream()
                .flatMap(view -> progress.of(view).stream())
                .mapToLong(copy -> Math.max(
                        0, copy.totalBytes().bytes() - copy.copiedBytes().bytes()))
                .sum();
        out.gauge("rebuild_remaining_bytes", "What running rebuilds and resynchronisations have yet to copy.")
                .add(remaining);
    }

    private static void byKind(
            PrometheusText.Family family, List<OperationView> views, Function<Stream<OperationView>, Number> value) {
        for (OperationKind kind : OperationKind.values()) {
            family.add(
                    value.apply(views.stream().filter(view -> view.header().kind() == kind)),
                    "kind",
                    TypeNames.spell(kind));
        }
    }

    private static double longest(Stream<Duration> times) {
        return PrometheusText.seconds(times.max(Comparator.naturalOrder()).orElse(Duration.ZERO));
    }

    /** Only the first call reads the whole log. A quote inside a JSON string is escaped, so the patterns match keys only. */
    private synchronized Map<List<String>, Long> endedUpTo(long head) {
        if (head > counted) {
            sql.query("""
                    select substring(json from '"kind":"([^"]*)"'), substring(json from '"state":"([^"]*)"'), count(*)
                    from (select convert_from(payload, 'UTF8') from events
                          where position > ? and position <= ? and type = 'operation.ended') ended (json) group by 1, 2""", row -> Map.entry(List.of(row.getString(1), row.getString(2)), row.getLong(3)), counted, head)
                    .forEach(count -> ended.merge(count.getKey(), count.getValue(), Long::sum));
            counted = head;
        }
        return Map.copyOf(ended);
    }
}
