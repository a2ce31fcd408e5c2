package dev.holdfast.host.mount;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to mount a file system.
 *
 * @param type null takes the one that is there, and makes ext4 on a blank volume
 * @param flags as for {@code mount -o}
 */
public record MountOptions(@Nullable FileSystemType type, boolean readOnly, List<String> flags) {
    /** These would make {@code mount} mount something else, or nothing. */
    private static final Set<String> FORBIDDEN =
            Set.of("bind", "rbind", "move", "remount", "loop", "offset", "sizelimit", "nofail");

    public MountOptions {
        flags = flags.stream()
                .map(String::strip)
                .filter(flag -> !flag.isEmpty())
                .toList();
        List<String> names = flags.stream()
                .flatMap(flag -> Stream.of(flag.split(",")))
                .map(flag -> flag.split("=", 2)[0])
                .toList();
        for (String name : names) {
            if (FORBIDDEN.contains(name)) {
                throw MountException.Kind.INVALID.exception(
                        "The mount option '" + name + "' does not apply to a volume. Leave it out.");
            }
        }
        readOnly |= names.contains("ro");
    }

    /** The access comes last, so that no flag overrides it. */
    String argument() {
        return Stream.concat(flags.stream(), Stream.of(readOnly ? "ro" : "rw")).collect(Collectors.joining(","));
    }
}
