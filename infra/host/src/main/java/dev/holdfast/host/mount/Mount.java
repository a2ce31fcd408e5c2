package dev.holdfast.host.mount;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A line of the kernel's mount table.
 *
 * @param device the major and minor number, as {@code 7:0}
 * @param root what is mounted, within its file system
 * @param options those of the file system and then those of the mount, as for {@code mount -o}
 */
public record Mount(
        String device, String root, Path point, boolean readOnly, String type, String source, String options) {
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    /** Oldest first, so of several on one path the last is on top. */
    public static List<Mount> all() {
        try {
            return seenBy("self");
        } catch (IOException e) {
            throw new MountException("read the mount table", e);
        }
    }

    static List<Mount> seenBy(String pid) throws IOException {
        String table = new String(Files.readAllBytes(Path.of("/proc", pid, "mountinfo")), UTF_8);
        // Not lines(), because the kernel leaves a carriage return in a path as it is.
        return Stream.of(table.split("\n"))
                .filter(line -> !line.isEmpty())
                .map(Mount::parse)
                .toList();
    }

    static Optional<Mount> at(Path path) {
        Path real = resolved(path);
        return all().stream().filter(mount -> mount.point().equals(real)).reduce((below, above) -> above);
    }

    /** As the table spells it. A mount whose device has failed cannot be looked at, but its parent can. */
    static Path resolved(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            Path whole = path.toAbsolutePath().normalize();
            Path parent = whole.getParent();
            return parent == null ? whole : resolved(parent).resolve(whole.getFileName());
        }
    }

    static Mount parse(String line) {
        List<String> fields = List.of(line.split(" ", -1));
        return new Mount(
                fields.get(2),
                unescape(fields.get(3)),
                Path.of(unescape(fields.get(4))),
                fields.get(5).startsWith("ro"),
                fields.get(fields.indexOf("-") + 1),
                unescape(fields.get(fields.indexOf("-") + 2)),
                unescape(fields.get(fields.size() - 1) + "," + fields.get(5)));
    }

    /** The local volume that is mounted here, if it is one. Its dataset is named for it. */
    public Optional<VolumeId> dataset() {
        return type.equals("zfs") || type.equals("fuse.zfs") ? idEnding(source, VolumeId::new) : Optional.empty();
    }

    /** An agent mounts a local volume at a directory that is named for its attachment. */
    public Optional<AttachmentId> attachment() {
        return idEnding(point.toString(), AttachmentId::new);
    }

    private static <T> Optional<T> idEnding(String path, Function<String, T> parse) {
        return RefusedException.orEmpty(() -> parse.apply(path.substring(path.lastIndexOf('/') + 1)));
    }

    private static String unescape(String field) {
        return ESCAPE.matcher(field)
                .replaceAll(match -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(match.group(1), 8))));
    }
}
