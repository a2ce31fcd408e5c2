package dev.holdfast.agent.store;

import dev.holdfast.host.process.ProgramRunner;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IORunnable;

/**
 * Space set aside on a file system, so that a node which has filled it can still record the orders that make room.
 *
 * <p>Space that is merely freed goes to whichever replica retries its write first. So the reserve is many small spare
 * files, and a state file that finds no room takes over one of them, blocks and all.
 */
public record SpaceReserve(Path directory) {
    static final String NAME = "reserve";

    private static final int SPARES = 64;
    private static final int SPARE_BYTES = 16 << 10;

    private static final String MERGE_ROOM = "merge";
    private static final long LEAST_MERGE_BYTES = 1 << 20;
    private static final long MOST_MERGE_BYTES = 16 << 20;

    /** Twice the share that qcow2's tables take, since a merge may have to make them all again. */
    private static final int MERGE_SHARE = 4096;

    /** That of a data directory or a disk. */
    public static SpaceReserve of(Path root) {
        return new SpaceReserve(root.resolve(NAME));
    }

    /** Replaces a file whole and durably. */
    static void replace(Path file, byte[] bytes, FileAttribute<?>... attributes) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".tmp");
        SpaceReserve used = null;
        try {
            overwrite(draft, bytes, attributes);
        } catch (IOException e) {
            used = serving(draft, e);
            if (!used.handOver(draft)) {
                throw e;
            }
            makingRoom(draft, () -> overwrite(draft, bytes));
        }
        Directories.rename(draft, file);
        if (used != null) {
            used.replenish();
        }
    }

    /** For what cannot use a spare's blocks: a directory, a new entry in one, or any write on a copy-on-write file system. */
    static void makingRoom(Path path, IORunnable action) throws IOException {
        try {
            action.run();
        } catch (IOException e) {
            serving(path, e).giveUpOne();
            action.run();
        }
    }

    /** Also clears away a spare that was half made. */
    void open() throws IOException {
        for (Path entry : Directories.list(directory)) {
            if (entry.toString().endsWith(".tmp")) {
                Files.deleteIfExists(entry);
            }
        }
        replenish();
    }

    /** Takes back what has been used, as far as there is room. */
    public void replenish() {
        try {
            if (!Files.isDirectory(directory)) {
                Files.createDirectory(directory);
            }
            for (Path spare : slots()) {
                if (!Files.exists(spare)) {
                    make(spare);
                }
            }
        } catch (IOException e) {
            // There is no room yet, or the disk takes no writes. The next call tries again.
        }
    }

    /** Sets aside the room in which a merge works on a full disk. It waits for ample space, which a merge may be using meanwhile. */
    public void replenishMergeRoom() {
        Path room = directory.resolve(MERGE_ROOM);
        File disk = directory.toFile();
        long bytes = Math.max(LEAST_MERGE_BYTES, Math.min(MOST_MERGE_BYTES, disk.getTotalSpace() / MERGE_SHARE));
        try {
            if (!Files.exists(room) && disk.getUsableSpace() >= 3 * bytes) {
                // Where the file system cannot allocate ahead, the blocks are written.
                new ProgramRunner(Duration.ofSeconds(30))
                        .run("fallocate", "--posix", "--length", Long.toString(bytes), room.toString());
            }
        } catch (IOException e) {
            // The next call tries again.
        }
    }

    public void releaseMergeRoom() throws IOException {
        Files.deleteIfExists(directory.resolve(MERGE_ROOM));
    }

    private void make(Path spare) throws IOException {
        // Zeros would take no space on a file system that compresses.
        byte[] filling = new byte[SPARE_BYTES];
        ThreadLocalRandom.current().nextBytes(filling);
        Path draft = Files.createTempFile(directory, "spare", ".tmp");
        try {
            Files.write(draft, filling);
            Files.move(draft, spare, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private boolean handOver(Path draft) throws IOException {
        for (Path spare : slots()) {
            try {
                makingRoom(draft, () -> Files.move(spare, draft, StandardCopyOption.ATOMIC_MOVE));
                return true;
            } catch (NoSuchFileException taken) {
                // Try the next.
            }
        }
        return false;
    }

    private void giveUpOne() throws IOException {
        for (Path spare : slots()) {
            if (Files.deleteIfExists(spare)) {
                return;
            }
        }
    }

    private List<Path> slots() {
        return IntStream.range(0, SPARES)
                .mapToObj(slot -> directory.resolve("spare-" + slot))
                .toList();
    }

    /** The reserve of the disk or data directory that {@code path} is in. Throws {@code failure} if none can help. */
    private static SpaceReserve serving(Path path, IOException failure) throws IOException {
        String message = String.valueOf(failure.getMessage());
        if (message.endsWith("No space left on device") || message.endsWith("Disk quota exceeded")) {
            for (Path root = path.getParent(); root != null; root = root.getParent()) {
                if (Files.exists(root.resolve(DiskDirectory.STAMP))
                        || Files.exists(root.resolve(DataDirectory.IDENTITY))) {
                    return of(root);
                }
            }
        }
        throw failure;
    }

    /** Cuts the file to length only afterwards, so that it keeps the blocks it has. */
    static void overwrite(Path file, byte[] bytes, FileAttribute<?>... attributes) throws IOException {
        try (FileChannel out =
                FileChannel.open(file, Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE), attributes)) {
            ByteBuffer rest = ByteBuffer.wrap(bytes);
            while (rest.hasRemaining()) {
                out.write(rest);
            }
            out.truncate(bytes.length).force(true);
        }
    }
}
