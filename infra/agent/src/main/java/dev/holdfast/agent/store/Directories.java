package dev.holdfast.agent.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.support.Log;
import dev.holdfast.host.file.DurableFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Changes to directories, made so that they survive a power cut where that matters. */
public final class Directories {
    private Directories() {}

    public static void create(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            SpaceReserve.makingRoom(directory, () -> Files.createDirectories(directory));
            DurableFile.sync(requireNonNull(directory.getParent()));
        }
    }

    public static void rename(Path from, Path to) throws IOException {
        SpaceReserve.makingRoom(to, () -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
        DurableFile.sync(requireNonNull(to.getParent()));
    }

    /**
     * Why nothing can be written in the directory, found without changing anything. A file system that has turned
     * read-only after an error may still pass for writable, until {@code file} is opened.
     */
    public static Optional<String> whyUnwritable(Path directory, Path file) {
        try {
            directory.getFileSystem().provider().checkAccess(directory, AccessMode.WRITE);
            FileChannel.open(file, StandardOpenOption.WRITE).close();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(Log.describe(e));
        }
    }

    /** An absent directory is empty. */
    public static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** Removes a whole tree, following no link. What is absent counts as removed. */
    public static void remove(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (Path entry : list(path)) {
                remove(entry);
            }
        }
        Files.deleteIfExists(path);
    }

    /** For scripts, which must never find it half written. */
    public static void writePid(Path file, long pid) throws IOException {
        SpaceReserve.replace(file, (pid + "\n").getBytes(UTF_8));
    }
}
