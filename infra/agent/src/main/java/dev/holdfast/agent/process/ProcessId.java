package dev.holdfast.agent.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.agent.support.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** One process for all time. A pid alone is reused, so its start time and the boot go with it. */
public record ProcessId(long pid, long startTicks, String bootId) {
    public static final String THIS_BOOT = readBootId();
    private static final Duration DYING = Duration.ofSeconds(10);

    // Fields of /proc/<pid>/stat, counted from the one after the command's name.
    private static final int STATE = 0;
    private static final int THREADS = 17;
    private static final int START_TICKS = 19;

    /** The process that has this pid now. A zombie is dead, once its last thread has let go of its files. */
    public static Optional<ProcessId> of(long pid) {
        Path file = Path.of("/proc", Long.toString(pid), "stat");
        String stat;
        try {
            stat = Files.readString(file, ISO_8859_1);
        } catch (IOException e) {
            // Running out of descriptors must not pass for a death.
            if (e instanceof FileSystemException && !(e instanceof NoSuchFileException) && Files.exists(file)) {
                throw new UncheckedIOException(e);
            }
            return Optional.empty();
        }
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        boolean dead = "ZX".contains(fields[STATE]) && Integer.parseInt(fields[THREADS]) <= 1;
        return dead
                ? Optional.empty()
                : Optional.of(new ProcessId(pid, Long.parseLong(fields[START_TICKS]), THIS_BOOT));
    }

    public boolean alive() {
        return of(pid).filter(this::equals).isPresent();
    }

    /** Whether it is alive, and was started as another program than this. */
    public boolean runsOtherThan(String program) {
        try (InputStream in = Files.newInputStream(proc().resolve("cmdline"))) {
            byte[] wanted = (program + "\0").getBytes(UTF_8);
            return !Arrays.equals(in.readNBytes(wanted.length), wanted) && alive();
        } catch (IOException e) {
            return false;
        }
    }

    public Path proc() {
        return Path.of("/proc", Long.toString(pid));
    }

    /** Its main thread's, as {@code ps} shows it: R if it runs or waits for a processor, T if it is stopped. */
    public char state() {
        try {
            String stat = Files.readString(proc().resolve("stat"), ISO_8859_1);
            return stat.charAt(stat.lastIndexOf(')') + 2);
        } catch (IOException e) {
            return 'X';
        }
    }

    /** Returns once the process is gone. */
    public void kill() throws IOException {
        handle().ifPresent(ProcessHandle::destroyForcibly);
        Deadline.in(DYING).await("process " + pid + " to die", () -> !alive());
    }

    /** Asks first, and kills after {@code grace}. */
    public void terminate(Duration grace) throws IOException {
        handle().ifPresent(ProcessHandle::destroy);
        try {
            Deadline.in(grace).await("process " + pid + " to end", () -> !alive());
        } catch (SocketTimeoutException e) {
            kill();
        }
    }

    private Optional<ProcessHandle> handle() {
        return ProcessHandle.of(pid).filter(handle -> alive());
    }

    private static String readBootId() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
