package dev.holdfast.agent.qemu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.agent.support.Log;
import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One run of {@code qemu-img convert} into a file that exists. It ends with the agent, and when it is no longer wanted. */
public record ImageCopy(BooleanSupplier wanted, DoubleConsumer progress) {
    private static final Pattern PERCENT = Pattern.compile("\\s*\\((\\d+\\.\\d+)/100%\\)\\s*");
    private static final long GLANCE_MILLIS = 100;
    private static final int MAX_COMPLAINT_LENGTH = 300;

    /** A source that hangs gives no error, but nothing wakes the copy either. */
    private static final Duration STALL = Duration.ofSeconds(60);

    /** Returns what went wrong, or else has flushed {@code file}. */
    public Optional<String> into(Path file, List<String> arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of("setpriv", "--pdeathsig", "KILL", "qemu-img", "convert", "-p", "-n"));
        command.addAll(arguments);
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (InputStream output = process.getInputStream()) {
            Optional<String> trouble = follow(process, output);
            return trouble.isPresent() ? trouble : flush(file);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } finally {
            process.destroyForcibly().onExit().join();
        }
    }

    private Optional<String> follow(Process process, InputStream output) throws IOException, InterruptedException {
        StringBuilder complaint = new StringBuilder();
        String activity = "";
        Deadline stalled = Deadline.in(STALL);
        for (boolean ended = false; !ended; ) {
            ended = process.waitFor(GLANCE_MILLIS, TimeUnit.MILLISECONDS);
            Matcher percent = PERCENT.matcher(new String(output.readNBytes(output.available()), UTF_8));
            percent.results().forEach(found -> progress.accept(Double.parseDouble(found.group(1)) / 100));
            // The cause comes last, after the options of the image.
            complaint.append(percent.replaceAll("")).delete(0, Math.max(0, complaint.length() - MAX_COMPLAINT_LENGTH));
            String now = activityOf(process);
            if (!wanted.getAsBoolean()) {
                throw new IOException("The order is no longer open.");
            } else if (!now.equals(activity)) {
                activity = now;
                stalled = Deadline.in(STALL);
            } else if (stalled.passed()) {
                return Optional.of("The copy made no progress for " + STALL.toSeconds() + " s.");
            }
        }
        return process.exitValue() == 0
                ? Optional.empty()
                : Optional.of("The copy failed: " + complaint.toString().strip().replace('\n', ' '));
    }

    /** A failed flush is not repeated: the second would succeed with the pages dropped. */
    private static Optional<String> flush(Path file) {
        try {
            DurableFile.sync(file);
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of("The copy could not be flushed: " + Log.describe(e));
        }
    }

    private static String activityOf(Process process) {
        try {
            return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
                    .filter(line -> line.contains("ctxt_switches"))
                    .collect(Collectors.joining());
        } catch (IOException e) {
            return "ended";
        }
    }
}
