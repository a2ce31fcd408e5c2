package dev.holdfast.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.cli.local.Tokens;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.ShellWords;
import dev.holdfast.host.process.ProcessId;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;

/** Runs the commands that a user would type, in the demo's directory, and ends those still running when it is closed. */
final class CommandRunner implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final Context context;
    private final Narrator narrator;
    private final Workspace workspace;
    private final Map<String, String> environment;
    private final List<ProcessId> started = new ArrayList<>();
    private int runs;

    /** A command, whose output goes to a file among the logs. */
    record Run(List<String> command, Process process, Path output) {
        List<String> lines() {
            return new String(Uncheck.get(() -> Files.readAllBytes(output)), UTF_8)
                    .lines()
                    .toList();
        }
    }

    CommandRunner(Context context, Narrator narrator, Workspace workspace, URI server) {
        this.context = context;
        this.narrator = narrator;
        this.workspace = workspace;
        String token = Tokens.read(workspace.directory().adminToken());
        this.environment = Map.of("HOLDFAST_URL", server.toString(), "HOLDFAST_TOKEN", token, "HOLDFAST_NO_BUILD", "1");
    }

    /** Shows the command and its output, and requires that it succeeds. */
    void show(String... command) {
        Run run = begin(command);
        boolean succeeded = succeeds(run);
        run.lines().forEach(line -> narrator.say("  " + line));
        if (!succeeded) {
            throw failed(run);
        }
    }

    /** Shows the command, and starts it. */
    Run begin(String... command) {
        narrator.say("$ "
                + ShellWords.join(List.of(command))
                        .replace(workspace.directory().root() + "/nodes/", "nodes/"));
        return start(command);
    }

    /** The output of a command that must succeed. */
    List<String> output(Run run) {
        if (!succeeds(run)) {
            throw failed(run);
        }
        return run.lines();
    }

    boolean succeeds(Run run) {
        Process process = run.process();
        return context.stop().poll(TIMEOUT, Duration.ofMillis(20), () -> !process.isAlive())
                && process.exitValue() == 0;
    }

    /** In a session of its own, so that Ctrl-C does not look like a failed check. */
    Run start(String... command) {
        List<String> words = new ArrayList<>(List.of(command));
        words.set(0, command[0].equals("holdfast") ? context.launcher() : command[0]);
        words.add(0, "setsid");
        Path output = workspace.directory().logs().resolve("demo-%02d-%s.log".formatted(++runs, command[0]));
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(workspace.directory().root().toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(output.toFile())
                .redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process process = Uncheck.get(builder::start);
        ProcessId.of(process.pid()).ifPresent(started::add);
        return new Run(List.of(command), process, output);
    }

    private static Failure failed(Run run) {
        String how = run.process().isAlive()
                ? " did not end"
                : " exited with status " + run.process().exitValue();
        return Narrator.failed(ShellWords.join(run.command()) + how + "; its output is in " + run.output());
    }

    @Override
    public void close() {
        ProcessId.endAll(started, Duration.ofSeconds(3));
    }
}
