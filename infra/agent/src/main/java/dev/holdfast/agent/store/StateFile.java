package dev.holdfast.agent.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;

/** A JSON file with a format number, replaced whole and durably, and readable by its owner alone. */
public final class StateFile {
    private static final int FORMAT = 1;
    private static final FileAttribute<Set<PosixFilePermission>> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    private StateFile() {}

    public static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        byte[] bytes;
        try {
            bytes = Files.readAllBytes(file);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
        try {
            JsonNode tree = Json.MAPPER.readTree(bytes);
            int format = tree.path("format").asInt();
            if (format > FORMAT) {
                throw new UnusableException(
                        "%s has format %d, and this release reads format %d. Run the release that wrote it."
                                .formatted(file, format, FORMAT));
            }
            if (format < 1) {
                throw new IOException("It has no format number.");
            }
            return Optional.of(Json.MAPPER.treeToValue(tree, type));
        } catch (IOException e) {
            throw new UnusableException(file + " is damaged. Restore it from a backup.", e);
        }
    }

    public static void write(Path file, Object value) throws IOException {
        ObjectNode tree = Json.MAPPER.createObjectNode().put("format", FORMAT);
        tree.setAll(Json.MAPPER.<ObjectNode>valueToTree(value));
        Reserve.replace(file, Json.write(tree), OWNER_ONLY);
    }

    /** For a file whose form another program sets. */
    public static void writeText(Path file, String text) throws IOException {
        Reserve.replace(file, text.getBytes(UTF_8), OWNER_ONLY);
    }
}
