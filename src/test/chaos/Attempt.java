package chaos;

import dev.holdfast.commands.value.NodeName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import system.harness.Unchecked;

/** One scheduled fault, while it looks for a target and is injected. */
record Attempt(Schedule.Entry fault, Random random, Journal journal) {
    <T> List<T> shuffled(Collection<T> candidates) {
        List<T> order = new ArrayList<>(candidates);
        Collections.shuffle(order, random);
        return order;
    }

    /** Tries the candidates in a random order, until the fault has been injected into one. */
    <T> boolean onOneOf(Collection<T> candidates, Predicate<T> inject) {
        return shuffled(candidates).stream().anyMatch(inject);
    }

    void inject(Object target, Runnable injection) {
        inject(target, Set.of(), injection);
    }

    void inject(Object target, Set<NodeName> replicasAtRisk, Runnable injection) {
        journal.record(fault.kind(), target.toString(), replicasAtRisk, injection);
    }

    /** Lets the fault last for its duration. */
    void hold() {
        holdThrough(() -> {});
    }

    /** The same, or for as long as the work takes if that is longer. */
    void holdThrough(Runnable work) {
        long end = System.nanoTime() + fault.duration().toNanos();
        work.run();
        Unchecked.run(() -> TimeUnit.NANOSECONDS.sleep(end - System.nanoTime()));
    }
}
