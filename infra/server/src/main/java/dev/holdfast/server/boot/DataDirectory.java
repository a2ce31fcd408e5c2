package dev.holdfast.server.boot;

import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.file.TokenFile;
import dev.holdfast.server.settings.StartupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** The server's directory, locked for as long as the process lives. */
final class DataDirectory {
    private static final Logger LOG = Logger.getLogger(DataDirectory.class);

    private final Path path;

    // Held so that the channel is never collected, which would release the lock.
    private final FileLock lock;

    private DataDirectory(Path path, FileLock lock) {
        this.path = path;
        this.lock = lock;
    }

    static DataDirectory open(Path given) {
        Path path = given.toAbsolutePath().normalize();
        try {
            DurableFile.createDirectories(path);
            FileLock lock = FileChannel.open(
                            path.resolve("server.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)
                    .tryLock();
            if (lock == null) {
                throw new StartupException("The data directory " + path
                        + " is in use by another server. Stop that one, or choose another --data-dir.");
            }
            DataDirectory directory = new DataDirectory(path, lock);
            directory.notePid();
            return directory;
        } catch (IOException e) {
            String why = e instanceof FileSystemException failure && failure.getReason() != null
                    ? failure.getReason()
                    : e.getClass().getSimpleName();
            throw new StartupException(
                    "Cannot use the data directory " + path + " (" + why + "). Choose another --data-dir.", e);
        }
    }

    Path resolve(String name) {
        return path.resolve(name);
    }

    /** The file's one line, which is made up on first use. An operator may have saved it with a byte-order mark or CRLF. */
    String keep(String name, Supplier<String> first) {
        try {
            if (!Files.exists(resolve(name))) {
                write(name, first.get());
            }
            String line = TokenFile.read(resolve(name)).strip();
            if (!line.matches("[!-~]{16,512}")) {
                throw new StartupException(resolve(name)
                        + " must hold one word of 16 to 512 ASCII characters. Delete it to have a new one made.");
            }
            return line;
        } catch (IOException e) {
            throw new StartupException("Cannot read or write " + resolve(name) + " (" + e + ").", e);
        }
    }

    void close() {
        try {
            Files.deleteIfExists(resolve("server.pid"));
            lock.release();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The server can do without this file, and has to start on a disk that its Kafka has filled. */
    private void notePid() throws IOException {
        Files.deleteIfExists(resolve("server.pid"));
        try {
            write("server.pid", Long.toString(ProcessHandle.current().pid()));
        } catch (IOException e) {
            LOG.warnf("Cannot write %s: %s", resolve("server.pid"), e);
        }
    }

    private void write(String name, String line) throws IOException {
        DurableFile.write(resolve(name), line + "\n", "rw-------");
    }
}
