package chaos;

import dev.holdfast.commands.value.NodeName;
import java.io.PrintStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** The faults that were injected, printed as they begin and end. */
final class Journal {
    /** {@code replicasAtRisk} are the nodes whose replicas it could put out of an engine's reach. */
    record Entry(FaultKind kind, Set<NodeName> replicasAtRisk, Instant start, Instant end) {}

    private final List<Entry> entries = new CopyOnWriteArrayList<>();
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final AtomicInteger begun = new AtomicInteger();
    private final PrintStream out;

    Journal(PrintStream out) {
        this.out = out;
    }

    /** Records the fault around {@code injection}, which begins it and returns once it is over. */
    void record(FaultKind kind, String target, Set<NodeName> replicasAtRisk, Runnable injection) {
        Instant start = Instant.now();
        String name = "#" + begun.incrementAndGet() + " " + kind + " " + target;
        say(name);
        try {
            injection.run();
        } finally {
            entries.add(new Entry(kind, replicasAtRisk, start, Instant.now()));
            lines.add(stamped(name + " is over"));
        }
    }

    void say(String text) {
        String line = stamped(text);
        lines.add(line);
        out.println(line);
    }

    List<Entry> entries() {
        return List.copyOf(entries);
    }

    /** How many other faults began while one of this kind was in force. */
    long begunDuring(FaultKind kind) {
        return entries.stream()
                .filter(fault -> entries.stream()
                        .anyMatch(outer -> outer.kind() == kind
                                && fault.start().isAfter(outer.start())
                                && fault.start().isBefore(outer.end())))
                .count();
    }

    List<String> lines() {
        return List.copyOf(lines);
    }

    private static String stamped(String text) {
        return Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + text;
    }
}
