package system.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One process. Its start time goes with its number, so that a signal never reaches a later owner of the number. */
public record Pid(long value, long startTicks) {
    /** Empty if it has ended. A zombie has, once its last thread has let go of its files and ports. */
    public static Optional<Pid> of(long pid) {
        return ProcessId.of(pid).map(process -> new Pid(pid, process.startTicks()));
    }

    /** The live process that the file's first line names. */
    public static Optional<Pid> in(Path pidFile) {
        return FileTree.text(pidFile).lines().findFirst().flatMap(line -> of(Long.parseLong(line.strip())));
    }

    public boolean isAlive() {
        return of(value).filter(this::equals).isPresent();
    }

    /** {@code kill -9}. Returns once the process is gone. */
    public void kill() {
        handle().ifPresent(ProcessHandle::destroyForcibly);
        awaitEnd();
    }

    /** SIGTERM. Returns once the process is gone. */
    public void terminate() {
        handle().ifPresent(ProcessHandle::destroy);
        awaitEnd();
    }

    /** SIGQUIT, which is PostgreSQL's immediate shutdown. Returns once the process is gone. */
    public void quit() {
        signal("QUIT");
        awaitEnd();
    }

    public boolean isFrozen() {
        return proc(value, "status")
                .filter(status -> status.contains("\nState:\tT"))
                .isPresent();
    }

    /** SIGSTOP. */
    public void freeze() {
        signal("STOP");
    }

    /** SIGCONT. */
    public void thaw() {
        signal("CONT");
    }

    public void awaitEnd() {
        Await.until(this + " to end", () -> !isAlive());
    }

    /** The kernel's name for it, which is cut to 15 characters. */
    public String program() {
        return proc(value, "comm").orElse("").strip();
    }

    public Path executable() {
        return link(Path.of("/proc/" + value + "/exe")).orElseThrow();
    }

    public List<String> arguments() {
        return List.of(proc(value, "cmdline").orElseThrow().split("\0", -1));
    }

    public boolean worksIn(Path directory) {
        return link(Path.of("/proc/" + value + "/cwd"))
                .filter(path -> path.startsWith(directory))
                .isPresent();
    }

    /** Files that are deleted, but whose space this process still holds. */
    public List<Path> deletedOpenFiles() {
        return FileTree.children(Path.of("/proc/" + value + "/fd")).stream()
                .flatMap(descriptor -> link(descriptor).stream())
                .filter(path -> path.toString().endsWith(" (deleted)"))
                .toList();
    }

    public long peakResidentBytes() {
        return bytes("status", "VmHWM:");
    }

    /** Its resident size, with each shared page divided among the processes that share it. */
    public long proportionalBytes() {
        return bytes("smaps_rollup", "Pss:");
    }

    private long bytes(String file, String field) {
        String line = proc(value, file).stream()
                .flatMap(String::lines)
                .filter(entry -> entry.startsWith(field))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) * 1024;
    }

    @Override
    public String toString() {
        return program() + "[" + value + "]";
    }

    private Optional<ProcessHandle> handle() {
        return ProcessHandle.of(value).filter(handle -> isAlive());
    }

    /** Java can send only TERM and KILL. */
    private void signal(String name) {
        if (isAlive()) {
            Unchecked.run(() -> new ProcessBuilder("sh", "-c", "kill -" + name + " " + value)
                    .start()
                    .waitFor());
        }
    }

    private static Optional<Path> link(Path link) {
        try {
            return Optional.of(Files.readSymbolicLink(link));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static Optional<String> proc(long pid, String file) {
        try {
            return Optional.of(Files.readString(Path.of("/proc/" + pid, file), ISO_8859_1));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
