package dev.holdfast.host.mount;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.VolumeId;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Mounts attached volumes on this machine: gate, nbdfuse, loop device, file system. A local volume is only bound.
 *
 * <p>Every method can be repeated, and carries on from wherever an earlier call was cut short, because it looks at the
 * kernel's tables and keeps no record. One call at a time works on a volume, across processes.
 */
public final class Mounter implements AutoCloseable {
    public static final String DEFAULT_DIRECTORY = "/run/holdfast/mounts";

    private final LoopDevices devices;
    private final Unmounter unmounter;
    // One channel for all volumes, each with a byte of its own: closing any channel would drop the process's locks.
    private final FileChannel locks;

    /** {@code directory} is where nbdfuse mounts its files. */
    public Mounter(Path directory) {
        try {
            Files.createDirectories(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            locks = FileChannel.open(directory.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new MountException("use " + directory + " (mounting needs root)", e);
        }
        devices = new LoopDevices(Mount.resolved(directory));
        unmounter = new Unmounter(devices);
    }

    /** Mounts the volume's file system, and makes one first if the volume is blank. */
    public void mount(MountSource source, String uri, Path directory, MountOptions options) {
        exclusively(source.volume(), () -> {
            if (DatasetBinds.serves(uri)) {
                mountDataset(source, uri, directory, options);
                return;
            }
            FrontendSocket frontend = liveFrontend(source, uri);
            if (isAlreadyMounted(source, directory, present -> present.fits(options))) {
                return;
            }
            try {
                Files.createDirectories(directory);
                LoopDevice loop = open(source, frontend);
                Mount.all().stream().filter(loop::isUsedBy).findFirst().ifPresent(other -> {
                    throw MountException.Kind.NOT_READY.exception("Volume " + source.name() + " is already mounted at "
                            + other.point() + ". Unmount it there first.");
                });
                FileSystemType type = DeviceFormatter.prepare(loop, frontend, options, devices.formatMark(source));
                // A clone has its original's UUID, and XFS would take it for a second path to the same disk.
                String flags = (type == FileSystemType.XFS ? "nouuid," : "") + options.argument();
                loop.mount(type.toString(), flags, Mount.resolved(directory));
            } catch (MountException e) {
                // A format that failed keeps its mark, and with it the right to try again.
                if (!Files.exists(devices.formatMark(source))) {
                    devices.close(source);
                }
                throw e;
            }
        });
    }

    /** Makes the file system at the path fill its device, or returns why not. A raw device or a local volume has nothing to grow. */
    public Optional<String> grow(VolumeId volume, Path path) {
        AtomicReference<Optional<String>> obstacle = new AtomicReference<>();
        exclusively(
                volume,
                () -> obstacle.set(MountedVolume.at(path)
                        .filter(mounted -> !mounted.isRaw())
                        .map(MountedVolume::loop)
                        .flatMap(FileSystemResizer::grow)));
        return Objects.requireNonNull(obstacle.get());
    }

    /** Makes the volume a device, and leaves its bytes alone. {@code directory} must not have its file system. */
    public void openRaw(MountSource source, String uri, Path directory) {
        exclusively(source.volume(), () -> {
            FrontendSocket frontend = liveFrontend(source, uri);
            Optional<MountedVolume> present = current(source, directory);
            if (present.isPresent()) {
                throw present.get().inTheWay();
            }
            Files.deleteIfExists(devices.formatMark(open(source, frontend).source()));
        });
    }

    /** Whether the attachment is served and has its device, which is mounted at the directory if one is given. */
    public boolean isWorking(MountSource source, String uri, @Nullable Path directory) {
        return (DatasetBinds.serves(uri)
                        ? DatasetBinds.pointOf(source, uri).isPresent()
                        : FrontendSocket.of(source, uri).answers())
                && devices.isServed(source)
                && (directory == null
                        || MountedVolume.at(directory)
                                .filter(mounted -> mounted.source().equals(source))
                                .isPresent());
    }

    /** Shows the file system that is mounted at {@code from} at {@code target} as well. */
    public void bind(VolumeId volume, Path from, Path target, MountOptions options, boolean shared) {
        exclusively(volume, () -> {
            MountedVolume origin = MountedVolume.at(from)
                    .filter(mounted -> mounted.source().volume().equals(volume) && !mounted.isRaw())
                    .orElseThrow(() -> notStaged(volume, " at " + from));
            MountOptions wanted =
                    new MountOptions(options.type(), options.readOnly() || origin.isReadOnly(), List.of());
            if (isAlreadyMounted(origin.source(), target, present -> present.fits(wanted))) {
                return;
            }
            requireAlone(origin.source(), shared, origin);
            Files.createDirectories(target);
            // A bind inherits the other flags only if it is given none.
            String flags =
                    wanted.readOnly() ? "bind," + new MountOptions(null, true, options.flags()).argument() : "bind";
            MountTools.run("mount", "-o", flags, origin.mount().point(), Mount.resolved(target));
        });
    }

    /** Puts the device file of a volume that {@link #openRaw} has opened at {@code target}. */
    public void bindRaw(
            VolumeId volume, @Nullable AttachmentId attachment, Path target, boolean readOnly, boolean shared) {
        exclusively(volume, () -> {
            MountSource source = devices.sources(volume).stream()
                    .filter(each ->
                            (attachment == null || each.attachment().equals(attachment)) && devices.isServed(each))
                    .findFirst()
                    .orElseThrow(() -> notStaged(volume, ""));
            if (isAlreadyMounted(source, target, present -> present.isRaw() && present.isReadOnly() == readOnly)) {
                return;
            }
            requireAlone(source, shared, null);
            if (Files.notExists(target)) {
                Files.createFile(target);
            }
            MountTools.run("mount", "--bind", devices.loop(source, readOnly).device(), Mount.resolved(target));
        });
    }

    /** Undoes a bind, and removes the path unless somebody has put files there. */
    public void unbind(VolumeId volume, Path target) {
        exclusively(volume, () -> {
            unmounter.unmountAt(volume, target);
            try {
                if (Mount.at(target).isEmpty()
                        && (Files.isDirectory(target) || target.toFile().length() == 0)) {
                    Files.deleteIfExists(target);
                }
            } catch (DirectoryNotEmptyException e) {
                throw MountException.Kind.NOT_READY.exception(
                        target + " holds files that are not on the volume, so it is not removed. Move them away.");
            }
        });
    }

    /** Unmounts the volume from the directory, if one is given, and takes its device away. */
    public void unmount(VolumeId volume, @Nullable Path directory) {
        unmountAll(volume, directory == null ? List.of() : List.of(directory));
    }

    void unmountAll(VolumeId volume, List<Path> directories) {
        exclusively(volume, () -> unmounter.unmount(volume, directories));
    }

    @Override
    public void close() {
        Uncheck.run(locks::close);
    }

    private static FrontendSocket liveFrontend(MountSource source, String uri) {
        FrontendSocket frontend = FrontendSocket.of(source, uri);
        if (!frontend.answers()) {
            throw notServed(source);
        }
        return frontend;
    }

    private static MountException notServed(MountSource source) {
        return MountException.Kind.NOT_READY.exception("Attachment " + source.attachment() + " of " + source.name()
                + " is not served on this machine: it is on another node, or has ended.");
    }

    private void mountDataset(MountSource source, String uri, Path directory, MountOptions options) throws IOException {
        if (options.type() != null) {
            throw MountException.Kind.INVALID.exception("Volume " + source.name()
                    + " is a local volume, which is ZFS and not " + options.type() + ". Leave the type out.");
        }
        Path dataset = DatasetBinds.pointOf(source, uri).orElseThrow(() -> notServed(source));
        if (isAlreadyMounted(source, directory, present -> present.fits(options))) {
            return;
        }
        requireAlone(source, false, null);
        closeOthers(source);
        Files.createDirectories(directory);
        try {
            Path home = devices.open(source, dataset);
            MountTools.run("mount", "-o", "bind," + options.argument(), home, Mount.resolved(directory));
        } catch (MountException e) {
            devices.close(source);
            throw e;
        }
    }

    private LoopDevice open(MountSource source, FrontendSocket frontend) {
        closeOthers(source);
        return devices.open(source, frontend);
    }

    /** A node serves one attachment of a volume at a time, so the devices of any other are dead. */
    private void closeOthers(MountSource source) {
        devices.sources(source.volume()).stream()
                .filter(other -> !other.equals(source))
                .forEach(devices::close);
    }

    /** A working mount of the attachment that is not as wanted is refused. */
    private boolean isAlreadyMounted(MountSource source, Path path, Predicate<MountedVolume> asWanted)
            throws IOException {
        Optional<MountedVolume> present = current(source, path);
        if (present.isPresent() && !asWanted.test(present.get())) {
            throw present.get().inTheWay();
        }
        return present.isPresent();
    }

    /** The working mount of this attachment at the path. A dead mount of the volume is removed, and anything else refused. */
    private Optional<MountedVolume> current(MountSource source, Path path) throws IOException {
        Optional<MountedVolume> present = MountedVolume.at(path);
        if (present.isEmpty()) {
            if (Mount.at(path).isPresent()) {
                throw MountException.Kind.OCCUPIED.exception(
                        "Something else is mounted at " + path + ". Choose another path.");
            }
        } else if (!present.get().source().volume().equals(source.volume())) {
            throw present.get().inTheWay();
        } else if (!present.get().source().equals(source) || !devices.isServed(source)) {
            unmounter.unmountAt(source.volume(), path);
            unmounter.releaseCopies(present.get().source(), path);
            return Optional.empty();
        }
        return present;
    }

    private static void requireAlone(MountSource source, boolean shared, @Nullable MountedVolume origin) {
        List<MountedVolume> others = MountedVolume.all(source).stream()
                .filter(mounted -> !mounted.equals(origin))
                .toList();
        if (!shared && !others.isEmpty()) {
            throw Unmounter.stillMounted(source, others);
        }
    }

    private static MountException notStaged(VolumeId volume, String where) {
        return MountException.Kind.NOT_READY.exception(
                "Volume " + volume + " is not staged" + where + ". Stage it first.");
    }

    private void exclusively(VolumeId volume, IORunnable work) {
        MountException busy = MountException.Kind.BUSY.exception(
                "Volume " + volume + " is being mounted or unmounted by another call. Try again.");
        try (FileLock lock = locks.tryLock(Integer.toUnsignedLong(volume.value().hashCode()), 1, false)) {
            if (lock == null) {
                throw busy;
            }
            work.run();
        } catch (OverlappingFileLockException e) {
            throw busy;
        } catch (IOException e) {
            throw new MountException("prepare the path", e);
        }
    }
}
