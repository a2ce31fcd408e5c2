package system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Reads files that running programs may remove at any moment. What is absent is empty. */
public final class FileTree {
    private FileTree() {}

    public static String text(Path file) {
        return Unchecked.get(() -> {
            try {
                return new String(Files.readAllBytes(file), UTF_8);
            } catch (NoSuchFileException e) {
                return "";
            }
        });
    }

    public static List<Path> children(Path directory) {
        File[] files = directory.toFile().listFiles();
        return files == null
                ? List.of()
                : Stream.of(files).map(File::toPath).sorted().toList();
    }

    /** Everything under the directory, and then the directory. Links are not followed. */
    public static Stream<Path> deepestFirst(Path directory) {
        Stream<Path> below = Files.isSymbolicLink(directory)
                ? Stream.empty()
                : children(directory).stream().flatMap(FileTree::deepestFirst);
        return Stream.concat(below, Stream.of(directory));
    }

    public static void delete(Path directory) {
        deepestFirst(directory).forEachOrdered(path -> Unchecked.run(() -> Files.deleteIfExists(path)));
    }
}
