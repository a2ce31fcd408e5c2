package dev.holdfast.agent.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.NodeId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Where the node's Unix sockets live, closed to other users.
 *
 * <p>A socket's path may have 107 bytes, and goes into QEMU options and URIs that each quote differently. So it is in
 * the data directory only if that is short and plain, and otherwise in {@code /tmp}, under a name that stays the same
 * from one start to the next.
 */
public record SocketDirectory(Path path) {
    /** Leaves room for an attachment's ID and an engine's socket with any epoch in its name. */
    private static final Pattern USABLE = Pattern.compile("[A-Za-z0-9/._-]{1,56}");

    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");

    public static SocketDirectory open(DataDirectory data, NodeId node) throws IOException {
        Path inside = data.root().resolve("run");
        Path path = USABLE.matcher(inside.toString()).matches()
                ? inside
                : Path.of("/tmp", "holdfast-" + UUID.nameUUIDFromBytes((node + ":" + data.root()).getBytes(UTF_8)));
        if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            SpaceReserve.makingRoom(
                    path, () -> Files.createDirectory(path, PosixFilePermissions.asFileAttribute(PRIVATE)));
        }
        PosixFileAttributes found = Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (!found.isDirectory() || !found.owner().equals(Files.getOwner(data.identity()))) {
            throw new UnusableException(
                    path + " is needed for sockets, but is not a directory of this user. Remove it.");
        }
        Files.setPosixFilePermissions(path, PRIVATE);
        return new SocketDirectory(path);
    }
}
