package dev.holdfast.cli.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.host.process.DaemonThreads;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One run of {@code qemu-img}. Its output is handled a line at a time, so none of it piles up. Closing it ends the process. */
final class QemuImg implements AutoCloseable {
    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final int COMPLAINT_LINES = 2;
    private static final int KILLED_BY_SIGNAL = 128;

    /** {@code complaint} is the beginning of standard error, as a sentence. */
    record Ending(int status, String complaint) {}

    private final StopSignal stop;
    private final Process process;
    private final List<String> complaints = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> drained;

    /** {@code output} is called on another thread. */
    QemuImg(Context context, List<String> arguments, Consumer<String> output) {
        stop = context.stop();
        List<String> command =
                Stream.concat(Stream.of("qemu-img"), arguments.stream()).toList();
        try {
            process = new ProcessBuilder(command)
                    .redirectInput(new File("/dev/null"))
                    .start();
        } catch (IOException e) {
            throw Failure.badInput(
                    "qemu-img cannot be run, and it does the copying. Install Debian's qemu-utils, or your system's equivalent.");
        }
        drained = CompletableFuture.allOf(
                read(process.inputReader(UTF_8), output), read(process.errorReader(UTF_8), this::noteComplaint));
    }

    static Ending run(Context context, List<String> arguments, Consumer<String> output) {
        try (QemuImg running = new QemuImg(context, arguments, output)) {
            Optional<Ending> ending = Optional.empty();
            while (ending.isEmpty()) {
                ending = running.await();
            }
            return ending.get();
        }
    }

    /** Empty if it is still running after a moment. */
    Optional<Ending> await() {
        try {
            boolean ended = ends();
            // Ctrl-C reaches the child too, and perhaps first.
            stop.pause(ended && process.exitValue() > KILLED_BY_SIGNAL ? GLANCE.multipliedBy(5) : Duration.ZERO);
            if (!ended) {
                return Optional.empty();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StopSignal.Stopped();
        }
        int status = process.exitValue();
        return Optional.of(new Ending(
                status,
                complaints.isEmpty() ? "qemu-img ended with status " + status + "." : String.join(" ", complaints)));
    }

    /** It grows for as long as any byte moves. */
    Duration cpuTime() {
        return process.info().totalCpuDuration().orElse(Duration.ZERO);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    /** Handling the output may take longer than the process, or fail. */
    private boolean ends() throws InterruptedException {
        try {
            drained.get(GLANCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            throw Failure.failed("The image cannot be read: " + e.getCause());
        }
        return process.waitFor(GLANCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void noteComplaint(String line) {
        if (complaints.size() < COMPLAINT_LINES && !line.isBlank()) {
            complaints.add(line.replaceFirst("^qemu-img: ", "").strip().replaceFirst("(?<![.?])$", "."));
        }
    }

    private static CompletableFuture<Void> read(BufferedReader output, Consumer<String> each) {
        return CompletableFuture.runAsync(
                () -> {
                    try (output) {
                        output.lines().forEach(each);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                DaemonThreads.executor("qemu-img"));
    }
}
