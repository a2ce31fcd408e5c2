package dev.holdfast.server.views.replay;

import dev.holdfast.api.audit.JobReport;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports a replay's or a verification's progress: at each change of phase, and otherwise twice a second. */
final class JobProgress {
    private static final Duration INTERVAL = Duration.ofMillis(500);

    private final Consumer<JobReport> listener;
    private JobReport.@Nullable Phase phase;
    private long reportedAtNanos;

    /** A listener that throws, as when its client has gone, ends the job. */
    JobProgress(Consumer<JobReport> listener) {
        this.listener = listener;
    }

    void report(JobReport.Phase now, long position, long last) {
        if (now != phase || System.nanoTime() - reportedAtNanos > INTERVAL.toNanos()) {
            phase = now;
            reportedAtNanos = System.nanoTime();
            listener.accept(JobReport.of(now, position, last));
        }
    }

    void awaitLock(ReplayConnection connection) {
        while (!connection.tryLock()) {
            report(JobReport.Phase.WAITING, 0, 0);
            pause();
        }
    }

    void pause() {
        LockSupport.parkNanos(INTERVAL.toNanos());
    }
}
