package dev.holdfast.agent.ring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.agent.support.Threads;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** What a command-line tool printed, on standard output and error together, and how it ended. */
record Output(int status, String text) {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final int MAX_BYTES = 1 << 20;

    static Output of(String... command) throws IOException {
        return of(PATIENCE, command);
    }

    static Output of(Duration patience, String... command) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectInput(new File("/dev/null")).redirectErrorStream(true);
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        var reading = new FutureTask<>(() -> {
            try (InputStream in = process.getInputStream()) {
                String text = new String(in.readNBytes(MAX_BYTES), ISO_8859_1);
                return new Output(process.waitFor(), text);
            }
        });
        Threads.spare().execute(reading);
        try {
            return reading.get(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException(command[0] + " did not answer within " + patience.toSeconds() + " s.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        } finally {
            process.destroyForcibly();
        }
    }

    /** For people: the last lines, on one. */
    static String ending(Stream<String> text) {
        List<String> lines = text.filter(line -> !line.isBlank()).toList();
        return String.join(" ", lines.subList(Math.max(0, lines.size() - 3), lines.size()));
    }

    boolean succeeded() {
        return status == 0;
    }

    /** The text, of a tool that had to succeed. */
    String required() throws IOException {
        if (!succeeded()) {
            throw new IOException(ending(text.lines()));
        }
        return text;
    }

    Optional<String> complaint() {
        return succeeded() ? Optional.empty() : Optional.of(ending(text.lines()));
    }
}
