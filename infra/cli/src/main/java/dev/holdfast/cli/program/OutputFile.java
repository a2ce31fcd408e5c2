package dev.holdfast.cli.program;

import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.file.FileErrors;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;

/** Where an export goes. It is written beside its place, which it takes only once it is whole and on disk. */
public final class OutputFile implements AutoCloseable {
    private final Path target;
    private final boolean replace;
    private final Path directory;
    private final Path partial;

    public OutputFile(Path given, boolean replace) {
        this.replace = replace;
        if (Files.exists(given) && !Files.isRegularFile(given)) {
            throw Failure.badInput(given + " is not a file. Name the file to write.");
        } else if (!replace && Files.exists(given, LinkOption.NOFOLLOW_LINKS)) {
            throw taken(given);
        }
        try {
            target = Files.exists(given) ? given.toRealPath() : given;
            directory = Objects.requireNonNull(target.getParent());
            partial = Files.createTempFile(directory, ".holdfast-export-", ".partial");
        } catch (IOException e) {
            throw Failure.badInput(given + " cannot be written: " + FileErrors.cause(e) + ".");
        }
    }

    /** Absolute, so QEMU finds no protocol in it. */
    public Path partial() {
        return partial;
    }

    public void sync() throws IOException {
        DurableFile.sync(partial);
    }

    public void publish() throws IOException {
        try {
            if (replace) {
                Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
            } else {
                claim();
            }
        } catch (FileAlreadyExistsException e) {
            throw taken(target);
        }
        DurableFile.sync(directory);
    }

    /** A link, unlike a rename, fails on a file that has appeared meanwhile. FAT and some network file systems have none. */
    private void claim() throws IOException {
        try {
            Files.createLink(target, partial);
        } catch (FileSystemException e) {
            Files.move(partial, target);
        }
        close();
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(partial);
    }

    private static Failure taken(Path file) {
        return Failure.badInput(file + " exists. Name another file, or replace it with --force.");
    }
}
