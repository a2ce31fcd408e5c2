package dev.holdfast.host.mount;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs the system's programs, never through a shell. */
final class Programs {
    /** A volume holds I/O for seconds while a replica is dropped, and a check of a large file system takes minutes. */
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final int QUOTED_LENGTH = 600;

    private static final Map<String, String> PACKAGES = Map.ofEntries(
            Map.entry("nbdfuse", "libnbd-bin"),
            Map.entry("nbdinfo", "libnbd-bin"),
            Map.entry("perl", "perl-base"),
            Map.entry("mkfs.ext4", "e2fsprogs"),
            Map.entry("e2fsck", "e2fsprogs"),
            Map.entry("resize2fs", "e2fsprogs"),
            Map.entry("mkfs.xfs", "xfsprogs"),
            Map.entry("xfs_growfs", "xfsprogs"),
            Map.entry("losetup", "mount"),
            Map.entry("mount", "mount"),
            Map.entry("umount", "mount"),
            Map.entry("sync", "coreutils"),
            Map.entry("stat", "coreutils"));

    record Result(String program, int status, String output) {
        MountException failure() {
            String words = output.strip().replaceAll("\\s+", " ");
            return new MountException(
                    MountException.Kind.FAILED,
                    program + " ended with status " + status + ": "
                            + words.substring(Math.max(0, words.length() - QUOTED_LENGTH)));
        }
    }

    private Programs() {}

    /** The output of a program that has to succeed. */
    static String run(Object... command) {
        Result result = attempt(command);
        if (result.status() != 0) {
            throw result.failure();
        }
        return result.output();
    }

    static Result attempt(Object... command) {
        List<String> words = Stream.of(command).map(Object::toString).toList();
        String program = words.get(0);
        try {
            Process process = builder(words).start();
            CompletableFuture<Process> limit = process.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            CompletableFuture<?> killer = limit.exceptionally(late -> process.destroyForcibly());
            try (InputStream output = process.getInputStream()) {
                String text = new String(output.readAllBytes(), UTF_8);
                killer.join();
                return new Result(program, process.onExit().join().exitValue(), text);
            }
        } catch (IOException e) {
            throw new MountException("run " + program, e);
        }
    }

    static ProcessBuilder builder(List<String> command) {
        require(command.get(0));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectInput(new File("/dev/null")).redirectErrorStream(true);
        builder.environment().remove("HOLDFAST_TOKEN");
        return builder;
    }

    static void require(String program) {
        boolean found = program.contains("/")
                || Stream.of(System.getenv().getOrDefault("PATH", "").split(":"))
                        .anyMatch(directory -> Files.isExecutable(Path.of(directory, program)));
        if (!found) {
            throw new MountException(
                    MountException.Kind.NOT_READY,
                    program + " is not on the PATH. On Debian, run: sudo apt-get install "
                            + PACKAGES.getOrDefault(program, "util-linux"));
        }
    }

    /** Whether the condition came to hold in time. */
    static boolean await(Duration limit, BooleanSupplier condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        return true;
    }
}
