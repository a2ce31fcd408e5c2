package chaos;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Everything that should not have happened. */
final class Findings {
    enum Check {
        LOST_WRITE("flushed writes lost"),
        WRONG_REPLICA("wrong replicas touched"),
        WRONG_COPY("wrong snapshots, clones and backups"),
        FENCE("writes acknowledged after a fence"),
        CLIENT_ERROR("client errors without an allowed cause"),
        CRASH("programs that ended by themselves"),
        NEEDLESS_FAILURE("failures without a fault"),
        STUCK("work that did not end"),
        LEAK("leaks");

        final String title;

        Check(String title) {
            this.title = title;
        }
    }

    private final Map<Check, Set<String>> found = new EnumMap<>(Check.class);
    private final Consumer<String> announce;

    Findings(Consumer<String> announce) {
        this.announce = announce;
    }

    synchronized void add(Check check, String detail) {
        if (found.computeIfAbsent(check, first -> new LinkedHashSet<>()).add(detail)) {
            announce.accept("FOUND " + check.title + ": " + detail);
        }
    }

    /** Runs the work, and takes its giving up for a finding. Returns whether it got through. */
    boolean attempt(String what, Runnable work) {
        try {
            work.run();
            return true;
        } catch (RuntimeException | AssertionError e) {
            add(Check.STUCK, what + ": " + e);
            return false;
        }
    }

    synchronized List<String> of(Check check) {
        return List.copyOf(found.getOrDefault(check, Set.of()));
    }

    synchronized boolean haveLostWrites() {
        return found.containsKey(Check.LOST_WRITE);
    }

    synchronized boolean isEmpty() {
        return found.isEmpty();
    }
}
