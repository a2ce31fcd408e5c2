package dev.holdfast.server.runtime.io;

import dev.holdfast.api.http.IoHistory;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.summary.IoRates;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One attachment's counters: the latest, and a mark every few seconds for the last minutes. */
final class CounterSeries {
    static final Duration STEP = Duration.ofSeconds(5);
    static final int STEPS = 60;

    /** Reports come every second, and in between when the node's attachments change. */
    private static final Duration SHORTEST_WINDOW = Duration.ofMillis(500);

    /** {@code nanos} is on the node's clock, and {@code time} on this server's. */
    record Reading(long nanos, Instant time, IoCounters counters) {
        Duration since(Reading earlier) {
            return Duration.ofNanos(nanos - earlier.nanos);
        }

        IoRates ratesSince(Reading earlier) {
            return IoRates.of(counters.since(earlier.counters), since(earlier));
        }
    }

    private final Deque<Reading> marks = new ArrayDeque<>();
    private Reading latest;
    private Reading windowStart;
    private @Nullable IoRates rates;

    CounterSeries(Reading first) {
        latest = first;
        windowStart = first;
        marks.add(first);
    }

    /** The reading has to be later than the last. */
    synchronized void add(Reading reading) {
        // An idle volume's marks share one set of counters.
        latest = reading.counters().equals(latest.counters())
                ? new Reading(reading.nanos(), reading.time(), latest.counters())
                : reading;
        if (latest.since(windowStart).compareTo(SHORTEST_WINDOW) >= 0) {
            rates = latest.ratesSince(windowStart);
            windowStart = latest;
        }
        // A report that is a moment early must not make the step a whole second longer.
        if (latest.since(marks.getLast()).plus(SHORTEST_WINDOW).compareTo(STEP) >= 0) {
            marks.addLast(latest);
            if (marks.size() > STEPS + 1) {
                marks.removeFirst();
            }
        }
    }

    synchronized IoCounters counters() {
        return latest.counters();
    }

    /** Empty until there are two readings. */
    synchronized Optional<IoRates> rates() {
        return Optional.ofNullable(rates);
    }

    /** The last sample is of the step that is under way. */
    synchronized List<IoHistory.IoSample> history() {
        List<Reading> readings = new ArrayList<>(marks);
        if (latest.since(marks.getLast()).compareTo(SHORTEST_WINDOW) >= 0) {
            readings.add(latest);
        }
        return IntStream.range(1, readings.size())
                .mapToObj(i -> new IoHistory.IoSample(
                        readings.get(i).time(), readings.get(i).ratesSince(readings.get(i - 1))))
                .toList();
    }
}
