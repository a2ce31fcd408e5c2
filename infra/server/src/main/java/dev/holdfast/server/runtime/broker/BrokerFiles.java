package dev.holdfast.server.runtime.broker;

import dev.holdfast.host.file.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Where the embedded broker keeps its files: in {@code root}, and after damage in the subdirectory with the highest number.
 * Damaged files stay where they are, since they may be the last copy of a lost log, and {@code root} may be a mount point.
 */
record BrokerFiles(Path root) {
    private static final long ROOM_MIB = 16;

    Path current() throws IOException {
        int number = highestNumber();
        return number == 0 ? root : root.resolve(Integer.toString(number));
    }

    /** An empty directory, which is the current one until it is deleted. */
    Path next() throws IOException {
        return Files.createDirectory(root.resolve(Integer.toString(highestNumber() + 1)));
    }

    /** Throws if the disk would fail any broker. */
    void requireUsable() throws IOException {
        DurableFile.createDirectories(root);
        if (Files.getFileStore(root).getUsableSpace() < ROOM_MIB << 20) {
            throw new IOException("its disk has less than " + ROOM_MIB + " MiB free");
        }
        Path probe = root.resolve("probe");
        DurableFile.write(probe, "probe", "rw-------");
        Files.delete(probe);
    }

    private int highestNumber() throws IOException {
        try (Stream<Path> entries = Files.list(root)) {
            return entries.map(entry -> entry.getFileName().toString())
                    .filter(name -> name.matches("[1-9]\\d{0,8}"))
                    .mapToInt(Integer::parseInt)
                    .max()
                    .orElse(0);
        }
    }
}
