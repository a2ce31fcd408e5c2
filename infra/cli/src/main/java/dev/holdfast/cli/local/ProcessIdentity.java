package dev.holdfast.cli.local;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.StopSignal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * One process, and no later one that reuses its pid. The start is in clock ticks since boot, which unlike {@link
 * ProcessHandle.Info#startInstant()} does not move when the clock is set.
 */
public record ProcessIdentity(long pid, long startTicks, String bootId) {
    // Fields of /proc/<pid>/stat, counted from the one after the program's name.
    private static final int STATE = 0;
    private static final int THREADS = 17;
    private static final int START_TICKS = 19;

    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
    private static final Duration KILL_PATIENCE = Duration.ofSeconds(10);

    public static ProcessIdentity current() {
        return of(ProcessHandle.current().pid())
                .orElseThrow(() -> Failure.badInput("A local cluster needs Linux, with /proc mounted."));
    }

    /** None for a process that has ended, even if nobody has reaped it yet. */
    public static Optional<ProcessIdentity> of(long pid) {
        try {
            String stat = Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1);
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            // A zombie's other threads may still be exiting, and hold its locks and ports until they have.
            if (fields[STATE].matches("[ZX]") && Integer.parseInt(fields[THREADS]) <= 1) {
                return Optional.empty();
            }
            String boot =
                    Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
            return Optional.of(new ProcessIdentity(pid, Long.parseLong(fields[START_TICKS]), boot));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public boolean isRunning() {
        return of(pid).filter(this::equals).isPresent();
    }

    /** Sends all SIGTERM, and SIGKILL to those that outlast the patience. Returns whether none had to be killed. */
    public static boolean endAll(List<ProcessIdentity> processes, Duration patience) {
        processes.forEach(process -> process.handle().ifPresent(ProcessHandle::destroy));
        if (awaitEnd(processes, patience)) {
            return true;
        }
        processes.forEach(process -> process.handle().ifPresent(ProcessHandle::destroyForcibly));
        awaitEnd(processes, KILL_PATIENCE);
        return false;
    }

    /** The handle is taken before the check, and itself refuses to signal a later process. */
    private Optional<ProcessHandle> handle() {
        return ProcessHandle.of(pid).filter(unused -> isRunning());
    }

    private static boolean awaitEnd(List<ProcessIdentity> processes, Duration limit) {
        // This is the clean-up itself, so it has a signal of its own that nobody raises.
        return new StopSignal()
                .poll(limit, POLL_INTERVAL, () -> processes.stream().noneMatch(ProcessIdentity::isRunning));
    }
}
