package dev.holdfast.agent.attachment;

import dev.holdfast.agent.store.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;

/**
 * The file that an engine writes its events to. It is a link into shared memory, because the events that matter most
 * are about a full disk, and QEMU drops what it cannot write.
 */
record EventFile(Path path) {
    private static final Path MEMORY = Path.of("/dev/shm");
    private static final String PREFIX = "holdfast-";

    /** Without shared memory it does nothing, and the engine makes an ordinary file. */
    void create() throws IOException {
        delete();
        if (Files.isWritable(MEMORY) && MEMORY.toFile().getUsableSpace() > 0) {
            // The link comes first, so that an agent that dies here leaves nothing that cannot be found.
            Path target = MEMORY.resolve(PREFIX + UUID.randomUUID());
            Files.createSymbolicLink(path, target);
            Files.createFile(
                    target, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        }
    }

    static void deleteAllIn(Path directory) throws IOException {
        for (Path file : Directories.list(directory)) {
            if (Files.isSymbolicLink(file)) {
                new EventFile(file).delete();
            }
        }
    }

    void delete() throws IOException {
        if (Files.isSymbolicLink(path)) {
            Path target = Files.readSymbolicLink(path);
            if (MEMORY.equals(target.getParent())
                    && target.getFileName().toString().startsWith(PREFIX)) {
                Files.deleteIfExists(target);
            }
        }
        Files.deleteIfExists(path);
    }
}
