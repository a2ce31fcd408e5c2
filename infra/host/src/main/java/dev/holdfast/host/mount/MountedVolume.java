package dev.holdfast.host.mount;

import dev.holdfast.commands.value.Size;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A volume at a path: its file system, or its device file. A local volume has no {@code loop}. */
public record MountedVolume(MountSource source, @Nullable LoopDevice loop, Mount mount) {
    /** Empty if no volume is on top at the path. */
    public static Optional<MountedVolume> at(Path path) {
        return Mount.at(path).flatMap(mount -> of(mount, LoopDevice.all(), Mount.all()));
    }

    /** Every volume that is mounted in this mount namespace. */
    public static List<MountedVolume> all() {
        List<Mount> mounts = Mount.all();
        List<LoopDevice> loops = LoopDevice.all();
        return mounts.stream()
                .flatMap(mount -> of(mount, loops, mounts).stream())
                .toList();
    }

    static List<MountedVolume> all(MountSource source) {
        return all().stream().filter(mounted -> mounted.source().equals(source)).toList();
    }

    /** Every attachment that has been opened on this machine, whether or not it is mounted anywhere. */
    public static List<MountSource> opened() {
        return Stream.concat(LoopDevice.all().stream().map(LoopDevice::source), DatasetBinds.sources(Mount.all()))
                .toList();
    }

    private static Optional<MountedVolume> of(Mount mount, List<LoopDevice> loops, List<Mount> mounts) {
        return loops.stream()
                .filter(loop -> loop.isUsedBy(mount))
                .findFirst()
                .map(loop -> new MountedVolume(loop.source(), loop, mount))
                .or(() -> DatasetBinds.usedBy(mount, mounts).map(source -> new MountedVolume(source, null, mount)));
    }

    public boolean isRaw() {
        return loop != null && !loop.carries(mount);
    }

    /** What its client sees. */
    public Size size() {
        return loop == null ? FileSystemUsage.of(mount.point()).total() : loop.size();
    }

    public boolean isAt(Path path) {
        return mount.point().equals(Mount.resolved(path));
    }

    boolean isReadOnly() {
        return (loop != null && isRaw()) ? loop.readOnly() : mount.readOnly();
    }

    boolean fits(MountOptions options) {
        FileSystemType type = options.type();
        return !isRaw()
                && isReadOnly() == options.readOnly()
                && (type == null || type.toString().equals(mount.type()));
    }

    MountException inTheWay() {
        return MountException.Kind.OCCUPIED.exception("%s already has volume %s, as %s, %s. Unmount it first."
                .formatted(
                        mount.point(),
                        source().name(),
                        isRaw() ? "a raw device" : mount.type(),
                        isReadOnly() ? "read-only" : "for writing"));
    }
}
