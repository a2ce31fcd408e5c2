package dev.holdfast.agent.store;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.value.Size;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A disk as the operator names it. Without a capacity, it has the node's default. */
public record DiskOption(Path path, @Nullable Size capacity) {
    /** Reads {@code PATH[:CAPACITY]}. A colon that is followed by a slash is part of the path. */
    public static DiskOption parse(String text) {
        int colon = text.lastIndexOf(':');
        boolean sized = colon > text.lastIndexOf('/');
        String path = sized ? text.substring(0, colon) : text;
        if (path.isBlank()) {
            throw new UnusableException("--disk needs a directory, as in --disk /mnt/ssd:500Gi.");
        }
        return new DiskOption(
                Path.of(path).toAbsolutePath().normalize(), sized ? Size.parse(text.substring(colon + 1)) : null);
    }
}
