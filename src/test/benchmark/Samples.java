package benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import system.harness.Unchecked;

/** Times of one thing, in seconds. */
public final class Samples {
    private final List<Double> seconds = new ArrayList<>();

    public void time(Unchecked.Action action) {
        long start = System.nanoTime();
        Unchecked.run(action);
        add(Duration.ofNanos(System.nanoTime() - start));
    }

    public synchronized void add(Duration time) {
        double value = time.toNanos() / 1e9;
        int found = Collections.binarySearch(seconds, value);
        seconds.add(found < 0 ? -found - 1 : found, value);
    }

    int count() {
        return seconds.size();
    }

    double p99() {
        return seconds.get((int) Math.ceil(seconds.size() * 0.99) - 1);
    }

    public double median() {
        return seconds.get(seconds.size() / 2);
    }

    double longest() {
        return seconds.get(seconds.size() - 1);
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%.3f s (%.3f to %.3f)", median(), seconds.get(0), longest());
    }
}
