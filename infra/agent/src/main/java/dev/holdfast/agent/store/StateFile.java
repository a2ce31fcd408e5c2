package dev.holdfast.agent.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/**
 * A JSON file with a format number, replaced whole and durably, and readable by its owner alone. A copy lies beside it,
 * which takes its place when it is damaged. A write returns only once both are on disk, so the copy knows all that was
 * acted on. A file that is absent is absent, whatever its copy says.
 */
public final class StateFile {
    private static final int FORMAT = 1;
    private static final String COPY = ".copy";
    private static final FileAttribute<Set<PosixFilePermission>> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    /** Neither the file nor its copy can be made sense of. */
    public static final class DamagedException extends UnusableException {
        private static final long serialVersionUID = 1L;

        private DamagedException(Path file) {
            super(file + " is damaged, and has no good copy.");
        }
    }

    private StateFile() {}

    public static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        Optional<byte[]> bytes = bytesOf(file);
        if (bytes.isEmpty()) {
            return Optional.empty();
        }
        Optional<T> value = parse(file, bytes.get(), type);
        return value.isPresent()
                ? value
                : Optional.of(bytesOf(copyOf(file))
                        .flatMap(copy -> parse(file, copy, type))
                        .orElseThrow(() -> new DamagedException(file)));
    }

    /** Takes a damaged file for an absent one, and logs what follows from that. */
    public static <T> Optional<T> readOrForget(Path file, Class<T> type, String consequence) throws IOException {
        try {
            return read(file, type);
        } catch (DamagedException e) {
            Log.info(Log.describe(e) + " " + consequence);
            return Optional.empty();
        }
    }

    /** Takes a file that cannot be made sense of for an absent one. */
    public static <T> Optional<T> legible(Path file, Class<T> type) throws IOException {
        try {
            return read(file, type);
        } catch (UnusableException e) {
            return Optional.empty();
        }
    }

    public static void write(Path file, Object value) throws IOException {
        ObjectNode tree = Json.MAPPER.createObjectNode().put("format", FORMAT);
        tree.setAll(Json.MAPPER.<ObjectNode>valueToTree(value));
        byte[] bytes = Json.write(tree);
        SpaceReserve.replace(file, bytes, OWNER_ONLY);
        writeCopy(file, bytes);
    }

    /** For a file whose form another program sets. It gets no copy. */
    public static void writeText(Path file, String text) throws IOException {
        writeBytes(file, text.getBytes(UTF_8));
    }

    public static void writeBytes(Path file, byte[] bytes) throws IOException {
        SpaceReserve.replace(file, bytes, OWNER_ONLY);
    }

    public static void delete(Path file) throws IOException {
        Files.deleteIfExists(copyOf(file));
        Files.deleteIfExists(file);
    }

    /** Makes each state file in the directory and its copy equal again. Nothing else may be writing them. */
    static void mendAll(Path directory) throws IOException {
        for (Path file : Directories.list(directory)) {
            if (file.toString().endsWith(".json")) {
                mend(file);
            }
        }
    }

    /** A file that cannot be mended, as on a full disk, is left to whoever reads it. */
    static void mend(Path file) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            byte[] copy = bytesOf(copyOf(file)).orElse(new byte[0]);
            if (Arrays.equals(bytes, copy)) {
                return;
            }
            if (parse(file, bytes, JsonNode.class).isPresent()) {
                writeCopy(file, bytes);
            } else if (parse(file, copy, JsonNode.class).isPresent()) {
                SpaceReserve.replace(file, copy, OWNER_ONLY);
                Log.info(file + " was damaged, and has been restored from its copy.");
            }
        } catch (IOException | UnusableException e) {
            Log.info(file + " was not compared with its copy: " + Log.describe(e));
        }
    }

    /** No copy is better than an old one, and a full disk must not fail the write for want of one. */
    private static void writeCopy(Path file, byte[] bytes) throws IOException {
        try {
            SpaceReserve.overwrite(copyOf(file), bytes, OWNER_ONLY);
        } catch (IOException e) {
            Files.deleteIfExists(copyOf(file));
        }
    }

    private static <T> Optional<T> parse(Path file, byte[] bytes, Class<T> type) {
        try {
            JsonNode tree = Json.MAPPER.readTree(bytes);
            int format = tree.path("format").asInt();
            if (format > FORMAT) {
                throw new UnusableException(
                        "%s has format %d, and this release reads format %d. Run the release that wrote it."
                                .formatted(file, format, FORMAT));
            }
            return format < 1 ? Optional.empty() : Optional.of(Json.MAPPER.treeToValue(tree, type));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static Optional<byte[]> bytesOf(Path file) throws IOException {
        try {
            return Optional.of(Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    private static Path copyOf(Path file) {
        return file.resolveSibling(file.getFileName() + COPY);
    }
}
