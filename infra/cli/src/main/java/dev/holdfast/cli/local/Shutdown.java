package dev.holdfast.cli.local;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Ends a local cluster's processes, in an order that loses nothing: agents, storage, server, database. */
final class Shutdown {
    private static final Duration AGENT_PATIENCE = Duration.ofSeconds(20);
    private static final Duration STORAGE_PATIENCE = Duration.ofMinutes(2);
    private static final Duration SERVER_PATIENCE = Duration.ofSeconds(60);

    private final Context context;
    private final DataDirectory directory;
    private final List<String> troubles = new ArrayList<>();

    Shutdown(Context context, DataDirectory directory) {
        this.context = context;
        this.directory = directory;
    }

    /**
     * Ends what an {@code up} that was killed has left. Its storage processes and its database are not listed here, and
     * are adopted instead, so that I/O goes on.
     */
    void endEarlierRun() {
        List<ProcessId> earlier = directory.processes().stream()
                .flatMap(file -> StateFiles.read(file, ProcessId.class).stream())
                .filter(ProcessId::alive)
                .toList();
        if (!earlier.isEmpty()) {
            context.terminal().note("Ending " + earlier.size() + " of an earlier run's processes.");
            ProcessId.endAll(earlier, AGENT_PATIENCE);
        }
    }

    /** Takes every step whatever became of the one before, and returns what did not go cleanly. */
    List<String> endAll(ClusterPrograms programs) {
        end("an agent", programs.agents().stream().flatMap(agent -> agent.running().stream()), AGENT_PATIENCE);
        programs.stopStorage().ifPresent(this::stopStorage);
        end("the server", programs.server().running().stream(), SERVER_PATIENCE);
        end("PostgreSQL", orphanedPostgres().stream(), SERVER_PATIENCE);
        return troubles;
    }

    private void end(String what, Stream<ProcessId> processes, Duration timeout) {
        if (!ProcessId.endAll(processes.toList(), timeout)) {
            troubles.add(what + " did not stop within " + Durations.format(timeout) + " and was killed");
        }
    }

    private void stopStorage(ChildProgram program) {
        try {
            Process process = program.start();
            if (!Deadline.in(STORAGE_PATIENCE).poll(() -> !process.isAlive())) {
                process.destroyForcibly();
                troubles.add("the storage processes did not stop within " + Durations.format(STORAGE_PATIENCE));
            } else if (process.exitValue() != 0) {
                troubles.add("stopping the storage processes failed: " + program.lastLogLine());
            }
        } catch (IOException e) {
            troubles.add("the storage processes could not be stopped: " + FileErrors.cause(e));
        }
    }

    /**
     * The server stops its database, unless it was dead at the time. A pid file outlives its process, so the proof that
     * this is still the database is that it works in the database's directory and has its name.
     */
    private Optional<ProcessId> orphanedPostgres() {
        try (Stream<String> lines = Files.lines(directory.postgres().resolve("postmaster.pid"), ISO_8859_1)) {
            long pid = Long.parseLong(lines.findFirst().orElse("").strip());
            Optional<ProcessId> process = ProcessId.of(pid);
            Path proc = Path.of("/proc/" + pid);
            boolean ours = Files.isSameFile(proc.resolve("cwd"), directory.postgres())
                    && Files.readString(proc.resolve("comm"), ISO_8859_1)
                            .strip()
                            .equals("postgres");
            return ours ? process : Optional.empty();
        } catch (IOException | NumberFormatException e) {
            return Optional.empty();
        }
    }
}
