package dev.holdfast.host.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;

/**
 * One process for all time. A pid alone is reused, so its start time and the boot go with it. The start is in clock ticks since
 * boot, which unlike {@link ProcessHandle.Info#startInstant()} does not move when the clock is set.
 */
public record ProcessId(long pid, long startTicks, String bootId) {
    private static final String THIS_BOOT = Uncheck.get(
            () -> Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip());
    private static final Duration DYING = Duration.ofSeconds(10);

    // Fields of /proc/<pid>/stat, counted from the one after the command's name.
    private static final int STATE = 0;
    private static final int THREADS = 17;
    private static final int START_TICKS = 19;

    public static ProcessId current() {
        return of(ProcessHandle.current().pid()).orElseThrow();
    }

    /** The process that has this pid now. A zombie is dead, once its last thread has let go of its files and ports. */
    public static Optional<ProcessId> of(long pid) {
        return stat(pid)
                .filter(fields -> !"ZX".contains(fields[STATE]) || Integer.parseInt(fields[THREADS]) > 1)
                .map(fields -> new ProcessId(pid, Long.parseLong(fields[START_TICKS]), THIS_BOOT));
    }

    public boolean alive() {
        return of(pid).filter(this::equals).isPresent();
    }

    /** Its main thread's, as {@code ps} shows it: R if it runs or waits for a processor, T if it is stopped. */
    public char state() {
        return stat(pid).map(fields -> fields[STATE].charAt(0)).orElse('X');
    }

    public Path proc() {
        return Path.of("/proc", Long.toString(pid));
    }

    /** The program and its arguments, each ended by a NUL. */
    public String commandLine() throws IOException {
        return new String(Files.readAllBytes(proc().resolve("cmdline")), UTF_8);
    }

    /** Whether it is alive, and was started as another program than this. */
    public boolean runsOtherThan(String program) {
        try {
            return !commandLine().startsWith(program + "\0") && alive();
        } catch (IOException e) {
            return false;
        }
    }

    /** Sends SIGTERM, and does not wait. */
    public void askToEnd() {
        handle().ifPresent(ProcessHandle::destroy);
    }

    /** Returns once the process is gone. */
    public void kill() throws IOException {
        handle().ifPresent(ProcessHandle::destroyForcibly);
        Deadline.in(DYING).await("process " + pid + " to die", () -> !alive());
    }

    /** Asks first, and kills after {@code grace}. Returns once the process is gone. */
    public void terminate(Duration grace) throws IOException {
        askToEnd();
        if (!Deadline.in(grace).poll(() -> !alive())) {
            kill();
        }
    }

    /** Asks all at once, and kills those that outlast {@code grace}. Returns whether none had to be killed. */
    public static boolean endAll(List<ProcessId> processes, Duration grace) {
        Deadline.Condition<RuntimeException> gone = () -> processes.stream().noneMatch(ProcessId::alive);
        processes.forEach(ProcessId::askToEnd);
        boolean asked = Deadline.in(grace).poll(gone);
        processes.forEach(process -> process.handle().ifPresent(ProcessHandle::destroyForcibly));
        return Deadline.in(DYING).poll(gone) && asked;
    }

    /** The handle is taken before the check, and itself refuses to signal a later process. */
    private Optional<ProcessHandle> handle() {
        return ProcessHandle.of(pid).filter(handle -> alive());
    }

    private static Optional<String[]> stat(long pid) {
        Path file = Path.of("/proc", Long.toString(pid), "stat");
        try {
            String stat = Files.readString(file, ISO_8859_1);
            return Optional.of(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1));
        } catch (IOException e) {
            // Running out of descriptors must not pass for a death.
            if (e instanceof FileSystemException && !(e instanceof NoSuchFileException) && Files.exists(file)) {
                throw new UncheckedIOException(e);
            }
            return Optional.empty();
        }
    }
}
