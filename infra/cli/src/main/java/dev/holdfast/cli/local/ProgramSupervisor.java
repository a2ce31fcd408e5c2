package dev.holdfast.cli.local;

import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.process.DaemonThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps one program running, on a thread of its own. */
final class ProgramSupervisor {
    private static final int START_UP_MISTAKE = 2;
    private static final Set<Integer> KILLED_OR_TERMINATED = Set.of(128 + 9, 128 + 15);

    private static final int LOG_CHECK_SECONDS = 60;

    private final ChildProgram program;
    private final BooleanSupplier wanted;
    private final RestartPolicy policy = new RestartPolicy();
    private final StopSignal released = new StopSignal();
    private Phase phase = Phase.STARTING;
    private @Nullable Failure hopeless;
    private int crashes;

    private enum Phase {
        /** Someone is watching, and is better served by an error than by a loop. */
        STARTING,
        /** The cluster has been ready, so whatever is wrong may pass. */
        RUNNING,
        RELEASED
    }

    private ProgramSupervisor(ChildProgram program, BooleanSupplier wanted) {
        this.program = program;
        this.wanted = wanted;
    }

    static ProgramSupervisor start(ChildProgram program, BooleanSupplier wanted) {
        ProgramSupervisor supervisor = new ProgramSupervisor(program, wanted);
        DaemonThreads.executor(program.name()).execute(supervisor::supervise);
        return supervisor;
    }

    /** While a cluster starts, a program that refuses to run or keeps crashing is a reason to give up. */
    synchronized void requireHope() {
        if (hopeless != null) {
            throw hopeless;
        }
    }

    synchronized void neverGiveUp() {
        requireHope();
        phase = Phase.RUNNING;
    }

    /** Starts no more processes. The current one is left to the caller, who knows the order in which to end them. */
    synchronized void release() {
        phase = Phase.RELEASED;
        released.request();
    }

    private void supervise() {
        try {
            while (true) {
                long started = System.nanoTime();
                String death = runOnce();
                if (!shouldRestart()) {
                    return;
                }
                Duration delay = policy.delayAfter(Duration.ofNanos(System.nanoTime() - started));
                String when = delay.isZero() ? "" : " in " + Durations.format(delay);
                program.context()
                        .terminal()
                        .note(program.name() + " " + death + ". Restarting it" + when + ". Its log: " + program.log());
                released.pause(delay);
            }
        } catch (StopSignal.Stopped e) {
            // Released while waiting to restart.
        }
    }

    private String runOnce() {
        try {
            Process process = startUnlessReleased();
            while (process.onExit()
                    .completeOnTimeout(process, LOG_CHECK_SECONDS, TimeUnit.SECONDS)
                    .join()
                    .isAlive()) {
                program.rotateLog();
            }
            int status = process.exitValue();
            String death = status > 128 ? "was ended by signal " + (status - 128) : "exited with status " + status;
            if (status == START_UP_MISTAKE) {
                giveUpIfStarting(Failure.badInput(program.name() + " cannot start: " + program.lastLogLine()));
            } else if (!KILLED_OR_TERMINATED.contains(status) && ++crashes > RestartPolicy.FREE_RESTARTS) {
                giveUpIfStarting(Failure.failed(
                        program.name() + " keeps crashing. It last " + death + ". See " + program.log()));
            }
            return death;
        } catch (IOException e) {
            giveUpIfStarting(Failure.badInput(program.name() + " cannot start: " + FileErrors.cause(e)));
            return "could not start: " + FileErrors.cause(e);
        }
    }

    private synchronized void giveUpIfStarting(Failure why) {
        if (phase == Phase.STARTING && wanted.getAsBoolean()) {
            hopeless = why;
        }
    }

    private synchronized boolean shouldRestart() {
        return phase != Phase.RELEASED && hopeless == null && wanted.getAsBoolean();
    }

    private synchronized Process startUnlessReleased() throws IOException {
        if (phase == Phase.RELEASED) {
            throw new StopSignal.Stopped();
        }
        return program.start();
    }
}
