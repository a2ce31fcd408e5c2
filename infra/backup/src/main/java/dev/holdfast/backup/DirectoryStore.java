package dev.holdfast.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.file.FileErrors;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URLDecoder;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Objects as files. The target's descriptor tells its directory from the empty place where that is usually mounted. */
final class DirectoryStore implements Store {
    /** Ends the name of a file that is still being written. Listings show it, so that a clean-up can remove a stale one. */
    static final String TEMPORARY = ".tmp";

    /** Backups leave room for a clean-up to rewrite one pack. */
    private static final long HEADROOM = 5 << 20;

    private static final int ATTEMPTS = 5;

    private final TargetUrl url;
    private final Path root;
    private final AtomicLong beingWritten = new AtomicLong();

    DirectoryStore(TargetUrl url) {
        this.url = url;
        root = Path.of(URLDecoder.decode(url.path().replace("+", "%2B"), UTF_8));
    }

    @Override
    public TargetUrl url() {
        return url;
    }

    @Override
    public boolean get(String name, Buffer into) throws IOException {
        try (FileChannel file = FileChannel.open(root.resolve(name))) {
            if (!into.fill(Channels.newInputStream(file), file.size())) {
                throw TargetException.damaged(url, name, "is too large");
            }
            return true;
        } catch (NoSuchFileException e) {
            requireTarget(name);
            return false;
        } catch (IOException e) {
            throw failure("read", name, e);
        }
    }

    @Override
    public void put(String name, Buffer bytes) throws IOException {
        write(name, bytes, true);
    }

    @Override
    public void putIfAbsent(String name, Buffer bytes) throws IOException {
        write(name, bytes, false);
    }

    private void write(String name, Buffer bytes, boolean replace) throws IOException {
        Path file = root.resolve(name);
        long needed = beingWritten.addAndGet(bytes.length()) + HEADROOM;
        try {
            for (int attempt = 1; ; attempt++) {
                requireTarget(name);
                if (name.startsWith(DataName.ROOT) && !Files.exists(file) && lacks(needed)) {
                    throw new IOException("No space left on device");
                }
                try {
                    writeOnce(file, bytes, replace);
                    return;
                } catch (NoSuchFileException e) {
                    // A clean-up has removed the empty directory, or the temporary file.
                    if (attempt == ATTEMPTS) {
                        throw e;
                    }
                }
            }
        } catch (IOException e) {
            throw failure("write", name, e);
        } finally {
            beingWritten.addAndGet(-bytes.length());
        }
    }

    /** Some file systems report no size at all. */
    private boolean lacks(long bytes) {
        return root.toFile().getTotalSpace() > 0 && root.toFile().getUsableSpace() < bytes;
    }

    private static void writeOnce(Path file, Buffer bytes, boolean replace) throws IOException {
        Path directory = requireNonNull(file.getParent());
        DurableFile.createDirectories(directory);
        if (bytes.length() == 0) {
            // In place, because a listing can miss a name while another file is renamed to it.
            writeAndSync(file, bytes);
        } else {
            Path draft = directory.resolve(file.getFileName() + "." + Keys.randomName() + TEMPORARY);
            try {
                writeAndSync(draft, bytes);
                if (replace) {
                    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
                } else {
                    link(draft, file);
                }
            } finally {
                Files.deleteIfExists(draft);
            }
        }
        DurableFile.sync(directory);
    }

    private static void writeAndSync(Path file, Buffer bytes) throws IOException {
        try (FileChannel channel = FileChannel.open(
                file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)) {
            bytes.writeTo(Channels.newOutputStream(channel));
            channel.force(true);
        }
    }

    /** A link, unlike a rename, fails on a file that has appeared meanwhile. Some network file systems have none. */
    private static void link(Path draft, Path file) throws IOException {
        try {
            Files.createLink(file, draft);
        } catch (FileSystemException e) {
            if (!Files.exists(file)) {
                Files.move(draft, file);
            }
        }
    }

    @Override
    public void delete(String name) throws IOException {
        Path file = root.resolve(name);
        try {
            if (!Files.deleteIfExists(file)) {
                requireTarget(name);
            } else if (!name.startsWith(DataName.ROOT)) {
                // A descriptor must not come back after a power cut, when its data has gone.
                DurableFile.sync(requireNonNull(file.getParent()));
            }
        } catch (NoSuchFileException e) {
            requireTarget(name);
        } catch (IOException e) {
            throw failure("delete", name, e);
        }
        // Only an empty directory can be deleted.
        Path directory = requireNonNull(file.getParent());
        while (!directory.equals(root) && directory.toFile().delete()) {
            directory = requireNonNull(directory.getParent());
        }
    }

    @Override
    public void list(String prefix, Consumer<Entry> each) throws IOException {
        try {
            walk(root.resolve(prefix), each);
        } catch (IOException e) {
            throw failure("list", prefix, e);
        }
        requireTarget(prefix);
    }

    @Override
    public boolean hasAny(String prefix) {
        String[] names = root.resolve(prefix).toFile().list();
        return names != null && names.length > 0;
    }

    private void walk(Path path, Consumer<Entry> each) throws IOException {
        try {
            BasicFileAttributes about = Files.readAttributes(path, BasicFileAttributes.class);
            if (!about.isDirectory()) {
                each.accept(new Entry(
                        root.relativize(path).toString(),
                        about.size(),
                        about.lastModifiedTime().toInstant()));
                return;
            }
            try (DirectoryStream<Path> children = Files.newDirectoryStream(path)) {
                for (Path child : children) {
                    walk(child, each);
                }
            } catch (DirectoryIteratorException e) {
                throw requireNonNull(e.getCause());
            }
        } catch (NoSuchFileException e) {
            // It was deleted meanwhile, or nothing has been stored under the prefix yet.
        }
    }

    private void requireTarget(String name) throws TargetException {
        if (!name.equals(TargetDescriptor.NAME) && !Files.exists(root.resolve(TargetDescriptor.NAME))) {
            throw TargetException.noTarget(url);
        } else if (root.getParent() != null && !Files.isDirectory(root.getParent())) {
            // A mistyped path, or one under an absent mount, must not become a target on the local disk.
            throw new TargetException(
                    Kind.ABSENT,
                    "The target " + url + " is to be in " + root.getParent()
                            + ", and there is no such directory. Is it mounted?");
        }
    }

    /** Java gives no error numbers. The launcher sets a locale in which the system's messages are these. */
    private IOException failure(String verb, String name, IOException error) {
        if (error instanceof TargetException) {
            return error;
        } else if (error instanceof ClosedByInterruptException) {
            return new InterruptedIOException();
        }
        String cause = FileErrors.cause(error);
        Kind kind = Kind.UNREACHABLE;
        if (cause.contains("No space left") || cause.contains("quota exceeded")) {
            kind = Kind.FULL;
        } else if (error instanceof AccessDeniedException
                || cause.contains("Read-only")
                || cause.contains("not permitted")) {
            kind = Kind.REFUSED;
        } else if (error instanceof FileAlreadyExistsException || cause.contains("Not a directory")) {
            kind = Kind.ABSENT;
        }
        return new TargetException(
                kind,
                "Cannot " + verb + " " + name + " in the target " + url
                        + (kind == Kind.FULL ? ", which is full: " : ": ") + cause + ".");
    }
}
