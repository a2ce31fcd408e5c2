package dev.holdfast.cli.local;

import dev.holdfast.api.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Small files that other processes read at any moment. They appear whole or not at all, and only to their owner. */
final class StateFiles {
    private StateFiles() {}

    static void write(Path file, byte[] content) {
        Uncheck.run(() -> {
            // A temporary file is created with mode 0600.
            Path fresh = Files.createTempFile(file.getParent(), ".", ".new");
            Files.write(fresh, content);
            Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
        });
    }

    /** A file that a power cut left empty counts as absent. */
    static <T> Optional<T> read(Path file, Class<T> type) {
        try {
            // The file first: without one, a command goes on while the mapper is still being set up.
            byte[] content = Files.readAllBytes(file);
            return Optional.ofNullable(Json.MAPPER.readValue(content, type));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    static List<Path> list(Path directory) {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every reader copes with a stale file, so one that will not go is no reason to cut a shutdown short. */
    static void discard(Path file) {
        file.toFile().delete();
    }
}
