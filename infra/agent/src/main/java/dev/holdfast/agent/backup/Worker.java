package dev.holdfast.agent.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.agent.process.JavaCommand;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.ProgramRunner;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.IOUtils;

/** A worker's process, as the agent sees it. It does one task at a time, and ends with the agent. */
final class Worker {
    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final List<String> FLAGS = List.of(
            // The heap grows only if a full collection leaves it crowded, which takes a volume of many TiB.
            "-Xms80m",
            "-Xmn16m",
            "-Xmx1g",
            "-XX:-UsePerfData",
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            // The optimising compiler would take a quarter of a short backup's time. So it gets only the hottest code,
            // but the cipher and
            // the hash at once: AES-GCM is fifty times as fast after it.
            "-XX:Tier4InvocationThreshold=50000",
            "-XX:Tier4MinInvocationThreshold=6000",
            "-XX:Tier4CompileThreshold=150000",
            "-XX:Tier4BackEdgeThreshold=400000",
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=CompileThresholdScaling,com.sun.crypto.provider.GHASH::*,0.001",
            "-XX:CompileCommand=CompileThresholdScaling,com.sun.crypto.provider.CounterMode::*,0.001",
            "-XX:CompileCommand=CompileThresholdScaling,sun.security.provider.SHA2::*,0.01",
            "-XX:CompileCommand=CompileThresholdScaling,sun.security.provider.DigestBase::*,0.01");

    private final Process process;
    private final BufferedReader output;
    private final BufferedWriter input;
    private String lastWords = "";

    Worker() throws IOException {
        List<String> command = new ArrayList<>(List.of("nice", "env", "LC_ALL=C.UTF-8", "MALLOC_ARENA_MAX=2"));
        command.addAll(JavaCommand.of("worker", FLAGS, "HOLDFAST_BACKUP_JAVA_OPTS"));

        command.addAll(List.of("-cp", System.getProperty("java.class.path"), WorkerMain.class.getName()));
        process = ProgramRunner.builder(command)
                .redirectInput(ProcessBuilder.Redirect.PIPE)
                .start();
        output = process.inputReader(UTF_8);
        input = process.outputWriter(UTF_8);
    }

    /** Empty if the worker has died, or has been killed because the task is no longer {@code wanted}. */
    Optional<Outcome> run(Task.Assignment assignment, BooleanSupplier wanted, BiConsumer<Size, Size> progress) {
        AtomicBoolean over = new AtomicBoolean();
        Threads.spare().execute(() -> {
            while (!over.get() && wanted.getAsBoolean()) {
                Threads.pause(GLANCE);
            }
            if (over.compareAndSet(false, true)) {
                stop();
            }
        });
        Optional<Outcome> outcome;
        try {
            outcome = converse(assignment, progress);
        } catch (IOException | UncheckedIOException e) {
            lastWords = Log.describe(e);
            outcome = Optional.empty();
        }
        return over.compareAndSet(false, true) ? outcome : Optional.empty();
    }

    String lastWords() {
        return lastWords;
    }

    /** Returns once it is gone. */
    void stop() {
        IOUtils.closeQuietly(input);
        process.onExit()
                .completeOnTimeout(process, 2 * WorkerMain.GRACE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        process.destroyForcibly().onExit().join();
    }

    private Optional<Outcome> converse(Task.Assignment assignment, BiConsumer<Size, Size> progress) throws IOException {
        input.write(Json.text(assignment) + "\n");
        input.flush();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith("{")) {
                Task.Report report = Json.read(line, Task.Report.class);
                if (report.outcome() != null) {
                    return Optional.of(report.outcome());
                }
                progress.accept(report.done(), report.whole());
            } else {
                Log.info("A backup worker says: " + line);
                lastWords = line.startsWith("\t") ? lastWords : line;
            }
        }
        return Optional.empty();
    }
}
