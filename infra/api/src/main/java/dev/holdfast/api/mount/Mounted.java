package dev.holdfast.api.mount;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A volume at a path: its file system, or its device file. */
public record Mounted(Loop loop, Mount mount) {
    /** Empty if no volume is on top at the path. */
    public static Optional<Mounted> at(Path path) {
        return Mount.at(path)
                .flatMap(mount -> Loop.all().stream()
                        .filter(loop -> loop.isUsedBy(mount))
                        .findFirst()
                        .map(loop -> new Mounted(loop, mount)));
    }

    /** Every volume that is mounted in this mount namespace. */
    public static List<Mounted> all() {
        List<Mount> mounts = Mount.all();
        return Loop.all().stream()
                .flatMap(loop -> mounts.stream().filter(loop::isUsedBy).map(mount -> new Mounted(loop, mount)))
                .toList();
    }

    public Source source() {
        return loop.source();
    }

    public boolean isRaw() {
        return !loop.carries(mount);
    }

    public boolean isAt(Path path) {
        return mount.point().equals(Mount.resolved(path));
    }

    boolean isReadOnly() {
        return isRaw() ? loop.readOnly() : mount.readOnly();
    }

    boolean fits(MountOptions options) {
        FileSystemType type = options.type();
        return !isRaw()
                && isReadOnly() == options.readOnly()
                && (type == null || type.toString().equals(mount.type()));
    }

    MountException inTheWay() {
        return new MountException(
                MountException.Kind.OCCUPIED,
                "%s already has volume %s, as %s, %s. Unmount it first."
                        .formatted(
                                mount.point(),
                                source().name(),
                                isRaw() ? "a raw device" : mount.type(),
                                isReadOnly() ? "read-only" : "for writing"));
    }
}
