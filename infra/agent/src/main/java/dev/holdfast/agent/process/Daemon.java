package dev.holdfast.agent.process;

import static java.util.Objects.requireNonNull;

import dev.holdfast.host.file.LogTail;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A storage process that has been forked, in a session of its own, and is held back from running.
 *
 * <p>It waits for a line on its standard input, so that the agent can record its identity on disk first. If the agent dies before it sends
 * that line, the pipe closes and the process exits.
 */
public record Daemon(Process process, ProcessId id) implements Closeable {
    /** Whether the processes run in another container than the agent. */
    public static final boolean LEAVES_CONTAINER = System.getenv("HOLDFAST_SETSID") != null;

    private static final Duration STARTING = Duration.ofSeconds(20);
    /** In a container, a program that also moves the process out of it. */
    private static final String SETSID = System.getenv().getOrDefault("HOLDFAST_SETSID", "setsid");

    /** It will run in the directory of {@code log}. {@code prelude} is shell code to run just before, or nothing. */
    public static Daemon hold(Path log, String prelude, List<String> command) throws IOException {
        String script = "set -e\nread -r go\n" + prelude + "\nexec \"$@\" </dev/null";
        List<String> line = new ArrayList<>(List.of(SETSID, "sh", "-c", script, "holdfast"));
        line.addAll(command);
        ProcessBuilder builder = new ProcessBuilder(line)
                .directory(requireNonNull(log.getParent()).toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().keySet().removeIf(name -> name.startsWith("HOLDFAST_"));
        // Error texts are matched, so they must not be translated. Java needs UTF-8 for the names of files.
        builder.environment().put("LC_ALL", "C.UTF-8");
        builder.environment().remove("LANGUAGE");
        Process process = builder.start();
        return new Daemon(
                process,
                ProcessId.of(process.pid()).orElseThrow(() -> new IOException("Could not start " + command.get(0))));
    }

    public void release() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    /** Ends the process unless it has been released. */
    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
    }

    /** Waits until {@code ready} holds. If the process dies first, the exception has its last words. */
    public static void awaitReady(ProcessId id, Path log, Deadline.Condition<IOException> ready) throws IOException {
        Deadline.in(STARTING).await("process " + id.pid() + " to start", () -> {
            if (!id.alive()) {
                String why = new LogTail(log).lastLine();
                throw new IOException("It ended at once: " + (why.isEmpty() ? "it gave no reason." : why));
            }
            return ready.holds();
        });
    }
}
