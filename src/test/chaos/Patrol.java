package chaos;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import system.harness.Cluster;
import system.harness.Node;
import system.harness.Unchecked;

/** What is done once a second for as long as the run lasts. */
final class Patrol implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final Cluster cluster;
    private final Claims claims;
    private final Findings findings;
    private final List<Thread> threads;
    private volatile boolean closed;

    Patrol(Cluster cluster, Claims claims, Lookout lookout, ReplicaAudit audit, Findings findings) {
        this.cluster = cluster;
        this.claims = claims;
        this.findings = findings;
        threads = List.of(
                repeat(
                        "lookout",
                        () -> Requests.answered("the list of volumes", () -> {
                            lookout.refresh();
                            return true;
                        })),
                repeat("sizes", audit::checkSizes),
                repeat("crashes", this::restartCrashed));
    }

    /** A program that no fault has claimed has no reason to be gone. */
    private void restartCrashed() {
        for (Node node : cluster.nodes()) {
            restartIfGone(Claims.agentOf(node), node::isRunning, node::start);
        }
        restartIfGone(Claims.CONTROL_PLANE, cluster.server()::isRunning, cluster.server()::start);
    }

    private void restartIfGone(String program, BooleanSupplier isRunning, Runnable start) {
        claims.with(program, () -> {
            if (!isRunning.getAsBoolean()) {
                findings.add(Findings.Check.CRASH, program);
                start.run();
            }
        });
    }

    private Thread repeat(String name, Runnable round) {
        return Background.start(name, () -> {
            while (!closed && findings.attempt(name, round)) {
                Unchecked.run(() -> Thread.sleep(PAUSE.toMillis()));
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        threads.forEach(thread -> Unchecked.run(thread::join));
    }
}
