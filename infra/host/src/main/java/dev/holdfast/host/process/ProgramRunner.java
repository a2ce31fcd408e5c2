package dev.holdfast.host.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Runs one of the system's programs to its end, never through a shell. Output beyond {@code maxOutputBytes} is dropped. */
public record ProgramRunner(Duration timeout, int maxOutputBytes) {
    /** {@code output} is standard output and standard error together. */
    public record Result(int status, String output) {
        /** The output of a program that had to succeed. */
        public String required() throws IOException {
            if (status != 0) {
                throw new IOException(lastLines(output.lines()));
            }
            return output;
        }

        /** Empty if the program succeeded. */
        public Optional<String> complaint() {
            return status == 0 ? Optional.empty() : Optional.of(lastLines(output.lines()));
        }
    }

    public ProgramRunner(Duration timeout) {
        this(timeout, 1 << 20);
    }

    /** A program that outlasts the timeout is killed, and is gone by the time that this throws. */
    public Result run(String... command) throws IOException {
        Process process = builder(List.of(command)).start();
        FutureTask<Result> reading = new FutureTask<>(() -> {
            try (InputStream in = process.getInputStream()) {
                String output = new String(in.readNBytes(maxOutputBytes), UTF_8);
                in.transferTo(OutputStream.nullOutputStream());
                return new Result(process.waitFor(), output);
            }
        });
        DaemonThreads.executor(command[0]).execute(reading);
        try {
            return reading.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(command[0] + " did not answer within " + timeout.toSeconds() + " s.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        } finally {
            process.destroyForcibly().onExit().join();
        }
    }

    /** The program gets no input and no token. Its messages are matched, so they must not be translated. */
    public static ProcessBuilder builder(List<String> command) {
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectInput(new File("/dev/null")).redirectErrorStream(true);
        builder.environment().remove("HOLDFAST_TOKEN");
        builder.environment().put("LC_ALL", "C");
        return builder;
    }

    /** The end of a program's output, on one line. */
    public static String lastLines(Stream<String> output) {
        List<String> lines = output.filter(line -> !line.isBlank()).toList();
        return String.join(" ", lines.subList(Math.max(0, lines.size() - 3), lines.size()));
    }
}
