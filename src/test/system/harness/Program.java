package system.harness;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A program that a {@link Sandbox} started. Its standard output goes to {@code results}, and its standard error to {@code log}. */
public record Program(Process process, Path results, Path log) {
    public Optional<Pid> pid() {
        return Pid.of(process.pid()).filter(pid -> process.isAlive());
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Its results and then its remarks. Whether it remarks on its progress depends on how fast it ran. */
    public String output() {
        return results.equals(log) ? printed() : printed() + FileTree.text(log);
    }

    /** Its results so far. */
    public String printed() {
        return FileTree.text(results);
    }

    public void discardOutput() {
        FileTree.delete(results);
        FileTree.delete(log);
    }

    public int awaitExit() {
        return awaitExit(Await.PATIENCE);
    }

    public int awaitExit(Duration patience) {
        if (!Unchecked.get(() -> process.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS))) {
            throw new AssertionError(log.getFileName() + " did not end:\n" + output());
        }
        return process.exitValue();
    }

    /** Waits for it to succeed, and returns its results. */
    public String succeed() {
        int status = awaitExit();
        if (status != 0) {
            throw new AssertionError(log.getFileName() + " ended with " + status + ":\n" + output());
        }
        return printed();
    }

    /** Fails at once, where waiting for something that it should do would take all the patience. */
    public void requireAlive() {
        if (!isAlive()) {
            throw new AssertionError(log.getFileName() + " ended with " + process.exitValue() + ":\n" + output());
        }
    }

    public void kill() {
        pid().ifPresent(Pid::kill);
        awaitExit();
    }

    public int terminate() {
        pid().ifPresent(Pid::terminate);
        return awaitExit();
    }
}
