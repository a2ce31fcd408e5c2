package chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Draws a run's faults from its seed. Their targets also depend on what the cluster is like at the time. */
final class Schedule {
    /** From a hiccup to well past the times after which a replica is dropped and a node is unreachable. */
    private static final int LONGEST_MILLIS = 16_000;

    private static final int LONGEST_REST_MILLIS = 8_000;

    /**
     * {@code duration} is for the faults that last, and {@code rest} comes before the next fault takes this one's place. An outage
     * begins with the first of {@code meanwhile} that finds a target.
     */
    record Entry(FaultKind kind, Duration duration, Duration rest, long targetSeed, List<Entry> meanwhile) {
        Entry withoutRest() {
            return new Entry(kind, duration, Duration.ZERO, targetSeed, meanwhile);
        }
    }

    private Schedule() {}

    /** Every kind comes once before any comes twice. After that they are drawn by weight. */
    static List<Entry> draw(long seed, List<FaultKind> kinds, int count) {
        Random random = new Random(seed);
        List<FaultKind> first = new ArrayList<>(kinds);
        Collections.shuffle(first, random);
        List<FaultKind> weighted = kinds.stream()
                .flatMap(kind -> Collections.nCopies(kind.weight(), kind).stream())
                .toList();
        return IntStream.range(0, count)
                .mapToObj(index ->
                        entry(index < first.size() ? first.get(index) : any(weighted, random), weighted, random))
                .toList();
    }

    private static Entry entry(FaultKind kind, List<FaultKind> weighted, Random random) {
        List<FaultKind> fitting =
                weighted.stream().filter(FaultKind::fitsInAnOutage).toList();
        return new Entry(
                kind,
                Duration.ofMillis(random.nextInt(LONGEST_MILLIS)),
                Duration.ofMillis(random.nextInt(LONGEST_REST_MILLIS)),
                random.nextLong(),
                kind == FaultKind.CONTROL_PLANE_OUTAGE && !fitting.isEmpty()
                        ? withSubstitutes(entry(any(fitting, random), weighted, random), fitting)
                        : List.of());
    }

    private static List<Entry> withSubstitutes(Entry drawn, List<FaultKind> fitting) {
        return Stream.concat(Stream.of(drawn.kind()), fitting.stream())
                .distinct()
                .map(kind -> new Entry(kind, drawn.duration(), drawn.rest(), drawn.targetSeed(), List.of()))
                .toList();
    }

    private static FaultKind any(List<FaultKind> kinds, Random random) {
        return kinds.get(random.nextInt(kinds.size()));
    }
}
