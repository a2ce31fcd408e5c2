package dev.holdfast.cli.local;

import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Context;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.file.LogTail;
import dev.holdfast.host.process.ProcessId;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One of Holdfast's own programs, run through the launcher with its output in a log file. */
record ChildProgram(Context context, DataDirectory directory, String name, List<String> arguments) {
    private static final long ROTATE_BYTES = 16L << 20;

    Path log() {
        return directory.log(name);
    }

    /** In a session of its own, or Ctrl-C would reach all programs at once instead of in order. */
    Process start() throws IOException {
        rotateLog();
        List<String> command = new ArrayList<>(List.of("setsid", context.launcher()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
                .redirectErrorStream(true);
        builder.environment().put("HOLDFAST_NO_BUILD", "1");
        // These may name some other cluster.
        builder.environment().keySet().removeAll(Set.of("HOLDFAST_URL", "HOLDFAST_TOKEN"));
        Process process = builder.start();
        try {
            ProcessId.of(process.pid())
                    .ifPresent(identity -> StateFiles.write(directory.process(name), Json.write(identity)));
            return process;
        } catch (UncheckedIOException e) {
            // Nothing may run that a later start could not find.
            process.destroyForcibly();
            throw new IOException("cannot write " + directory.process(name), e);
        }
    }

    /** By a copy, because the program keeps the file open. */
    void rotateLog() {
        try {
            if (log().toFile().length() > ROTATE_BYTES) {
                Files.copy(log(), directory.log(name + ".old"), StandardCopyOption.REPLACE_EXISTING);
                new LogTail(log()).trim(ROTATE_BYTES);
            }
        } catch (IOException e) {
            // The disk may be full. The next call tries again.
        }
    }

    /** The last process of this name, from this run or an earlier one, if it still runs. */
    Optional<ProcessId> running() {
        return StateFiles.read(directory.process(name), ProcessId.class).filter(ProcessId::alive);
    }

    /** Where a program that will not start says why. */
    String lastLogLine() {
        try {
            return new LogTail(log()).lastLine().replaceFirst("^holdfast( \\w+)?: ", "");
        } catch (IOException e) {
            return FileErrors.cause(e);
        }
    }
}
