package chaos;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import system.harness.Node;

/** Keeps two faults off one target, where the end of one would end the other too. */
final class Claims {
    /** The server starts its PostgreSQL, so they are one target. */
    static final String CONTROL_PLANE = "the control plane";

    private final Set<String> held = ConcurrentHashMap.newKeySet();

    static String agentOf(Node node) {
        return node + "'s agent";
    }

    /** Does the work unless the target is taken, and returns whether it did. */
    boolean with(String target, Runnable work) {
        return withAll(List.of(target), work);
    }

    boolean withAll(List<String> targets, Runnable work) {
        synchronized (this) {
            if (targets.stream().anyMatch(held::contains)) {
                return false;
            }
            held.addAll(targets);
        }
        try {
            work.run();
            return true;
        } finally {
            targets.forEach(held::remove);
        }
    }
}
