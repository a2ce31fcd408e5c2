package dev.holdfast.agent.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** A node's data directory, which one process holds at a time. */
public record DataDirectory(Path root, FileChannel lock) implements Closeable {
    static final String IDENTITY = "node.json";
    private static final String LOCK = "agent.lock";

    public static DataDirectory lock(Path path) throws IOException {
        FileChannel lock = lockFile(path, LOCK);
        return new DataDirectory(path.toRealPath(), lock);
    }

    /** Waits a moment for the lock, because an agent that was just killed may still hold it. */
    public static FileChannel lockFile(Path path, String name) throws IOException {
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new UnusableException("The data directory " + path + " is a file. Name a directory.");
        }
        Directories.create(path.toAbsolutePath());
        Path root = path.toRealPath();
        FileChannel channel = FileChannel.open(root.resolve(name), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (!Deadline.in(Duration.ofSeconds(1)).poll(() -> channel.tryLock() != null)) {
            channel.close();
            throw new UnusableException(
                    "The data directory " + root + " is in use by another agent. Stop that one first.");
        }
        return channel;
    }

    /** Restores damaged state files from their copies, and the other way round. */
    public void mendStateFiles() throws IOException {
        List<Path> folders = new ArrayList<>(
                List.of(root, volumes(), recoveryRecords(), datasets(), root.resolve("ring"), root.resolve("nbd-tls")));
        folders.addAll(Directories.list(attachments()));
        for (Path folder : folders) {
            StateFile.mendAll(folder);
        }
    }

    /**
     * Tells this directory from every copy of it, here or on another machine, until the next boot. The lock keeps two
     * agents from having the same at once.
     */
    public UUID instance() throws IOException {
        Object file = Files.readAttributes(root.resolve(LOCK), BasicFileAttributes.class)
                .fileKey();
        return UUID.nameUUIDFromBytes((ProcessId.current().bootId() + file).getBytes(UTF_8));
    }

    public static boolean hasIdentity(Path directory) {
        return Files.exists(directory.resolve(IDENTITY));
    }

    /** Why it takes no writes, if it does not. */
    public Optional<String> fault() {
        return Directories.whyUnwritable(root, identity());
    }

    public Path identity() {
        return root.resolve(IDENTITY);
    }

    /** Is there once the node has been removed from its cluster. */
    public Path removed() {
        return root.resolve("removed.json");
    }

    public Path agentPid() {
        return root.resolve("agent.pid");
    }

    public Path lastEvent() {
        return root.resolve("last-event.json");
    }

    public Path disks() {
        return root.resolve("disks");
    }

    public Path namedDisks() {
        return root.resolve("disks.json");
    }

    public Path volumes() {
        return root.resolve("volumes");
    }

    public Path recoveryRecords() {
        return root.resolve("notes");
    }

    public Path datasets() {
        return root.resolve("datasets");
    }

    public Path attachments() {
        return root.resolve("attachments");
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
