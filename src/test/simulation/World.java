package simulation;

import dev.holdfast.commands.id.Ids;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What every part of a run shares: the seeded randomness, the virtual clock and the history. */
final class World {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    final Random random;
    final Ids ids;
    final Map<String, Integer> counts = new TreeMap<>();

    private final List<Supplier<String>> history = new ArrayList<>();
    private Instant now = START;

    World(long seed) {
        // Neighbouring seeds start java.util.Random off alike.
        random = new Random(new SplittableRandom(seed).nextLong());
        ids = new Ids(random);
    }

    Instant now() {
        return now;
    }

    void pass(long millis) {
        now = now.plusMillis(millis);
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    <T> Optional<T> pick(Collection<T> options) {
        return options.isEmpty()
                ? Optional.empty()
                : options.stream().skip(random.nextInt(options.size())).findFirst();
    }

    void count(String what) {
        counts.merge(what, 1, Integer::sum);
    }

    /** The parts are immutable, and turned into text only if somebody reads the history. */
    void note(Object... parts) {
        Instant at = now;
        history.add(() -> String.format(
                        Locale.ROOT, "%9.3f  ", Duration.between(START, at).toMillis() / 1000.0)
                + Arrays.stream(parts).map(String::valueOf).collect(Collectors.joining(" ")));
    }

    List<String> history() {
        return history.stream()
                .map(line -> line.get().replaceAll("\\b([a-z]+-[0-9a-z]{4})[0-9a-z]{16}\\b", "$1"))
                .toList();
    }
}
