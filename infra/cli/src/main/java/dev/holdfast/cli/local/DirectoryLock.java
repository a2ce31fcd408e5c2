package dev.holdfast.cli.local;

import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.host.file.FileErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/** The right to run a cluster on a data directory. The kernel takes it back when the process dies. */
record DirectoryLock(DataDirectory directory, FileChannel lock) implements AutoCloseable {
    private static final Duration SERVER_LOCK_PATIENCE = Duration.ofSeconds(3);

    static DirectoryLock take(DataDirectory directory) {
        try {
            Files.createDirectories(directory.root());
            Files.createDirectories(directory.up());
            Files.createDirectories(directory.logs());
            FileChannel lock =
                    FileChannel.open(directory.upLock(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (lock.tryLock() == null) {
                lock.close();
                String owner = RunningCluster.on(directory)
                        .map(cluster -> " (pid " + cluster.up().pid() + ", " + cluster.url() + ")")
                        .orElse("");
                throw inUse(directory, "another 'holdfast up'" + owner);
            }
            return new DirectoryLock(directory, lock);
        } catch (IOException e) {
            throw Failure.badInput("Cannot write to the data directory " + directory.root() + ": " + FileErrors.cause(e)
                    + ". Choose another with --data-dir.");
        }
    }

    /** A server that someone started by hand is not ours to end, and neither is its database. */
    void requireNoServer(StopSignal stop) {
        if (!stop.poll(SERVER_LOCK_PATIENCE, Duration.ofMillis(100), this::serverLockIsFree)) {
            throw inUse(directory, "a 'holdfast server'");
        }
    }

    private boolean serverLockIsFree() {
        try (FileChannel channel = FileChannel.open(directory.serverLock(), StandardOpenOption.WRITE)) {
            return channel.tryLock() != null;
        } catch (NoSuchFileException e) {
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Failure inUse(DataDirectory directory, String owner) {
        return Failure.badInput("The data directory " + directory.root() + " is in use by " + owner
                + ". Stop it, or choose another with --data-dir.");
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
