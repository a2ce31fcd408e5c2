package dev.holdfast.agent.link;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.host.process.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Sends each finding at once, and again every second while it holds. A slow server does not hold up the caller. */
public final class FindingReporter {
    private static final Duration REPEAT = Duration.ofMillis(900);

    private final Consumer<Finding> server;
    private final Executor senders = Threads.pool("report", 4);
    private final Map<Finding, Deadline> due = new ConcurrentHashMap<>();
    private final Set<Finding> sending = ConcurrentHashMap.newKeySet();
    private final Log.Once trouble = new Log.Once();

    public FindingReporter(Consumer<Finding> server) {
        this.server = server;
    }

    /** Takes everything that is wrong now. */
    public void report(List<Finding> findings) {
        due.keySet().retainAll(findings);
        for (Finding finding : findings) {
            Deadline next = due.get(finding);
            if (next == null) {
                Log.info("Found " + finding);
            }
            if (next == null || next.passed()) {
                due.put(finding, Deadline.in(REPEAT));
                if (sending.add(finding)) {
                    senders.execute(() -> send(finding));
                }
            }
        }
    }

    private void send(Finding finding) {
        try {
            if (due.containsKey(finding)) {
                server.accept(finding);
                trouble.passed();
            }
        } catch (RuntimeException e) {
            trouble.info("A finding is held up: " + Log.describe(e));
        } finally {
            sending.remove(finding);
        }
    }
}
