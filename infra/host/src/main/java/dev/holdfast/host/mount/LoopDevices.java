package dev.holdfast.host.mount;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns an attachment into a block device, by way of {@code nbdfuse} and a loop device, and back. */
record LoopDevices(Path directory) {
    private static final Duration STARTING = Duration.ofMinutes(1);
    private static final Duration CLOSING = Duration.ofSeconds(30);

    /** For udev, which opens a device for a moment after each change. */
    private static final Duration SETTLING = Duration.ofSeconds(5);

    /**
     * systemd ends a login's processes with it, and every ordinary scope as soon as a shutdown begins. Without default
     * dependencies, this one stays until the file systems have been unmounted.
     */
    private static final List<String> OWN_SCOPE = List.of(
            "setsid",
            "systemd-run",
            "--scope",
            "--quiet",
            "--collect",
            "--description=Holdfast mount",
            "--property=DefaultDependencies=no");

    /** nbdfuse logs every failed request, and no process of Holdfast's stays to trim that. With the signal ignored, it outlives the limit. */
    private static final List<String> BOUNDED_LOG =
            List.of("sh", "-c", "trap '' XFSZ; ulimit -f 2048; exec \"$@\"", "sh");

    /** The directory that the attachment's device was made with. */
    static Path directoryOf(MountSource source) {
        return Mount.all().stream()
                .map(Mount::point)
                .filter(point -> point.endsWith(source.fileName()))
                .map(point -> point.resolveSibling(".").normalize())
                .findFirst()
                .orElseThrow(() -> MountException.Kind.NOT_READY.exception(
                        "Volume " + source.name() + " was mounted in another mount namespace."));
    }

    /** The attachment's device, which is made if need be. */
    LoopDevice open(MountSource source, FrontendSocket frontend) {
        if (!isServed(source)) {
            if (!close(source)) {
                throw MountException.Kind.NOT_READY.exception(
                        "The nbdfuse of " + source.name() + " has died, and its device is still "
                                + holder(source).orElse("in use") + ". End that first.");
            }
            serve(source, frontend);
        }
        return loop(source, false);
    }

    /** A local volume has no device. Its first bind stands for one, and goes as one does. */
    Path open(MountSource source, Path dataset) throws IOException {
        if (Mount.at(home(source)).isEmpty()) {
            Files.createDirectories(home(source));
            MountTools.run("mount", "--bind", dataset, home(source));
        }
        return home(source);
    }

    /** A read-only mount does not stop writes to a device file, so readers of a raw volume get a device of their own. */
    LoopDevice loop(MountSource source, boolean readOnly) {
        return loops(source)
                .filter(loop -> loop.readOnly() == readOnly)
                .findFirst()
                .orElseGet(() -> createLoop(source, readOnly));
    }

    /** Gives the attachment's devices the size that the volume has now. Those that 0.3.0 made keep theirs. */
    void enlarge(MountSource source) {
        volumeSize(source).ifPresent(size -> loops(source).forEach(loop -> loop.enlarge(size)));
    }

    /**
     * nbdfuse notices that it has lost its connection only at its next request, so this reads past the kernel's cache. Like
     * any read, it waits while the engine holds I/O.
     */
    boolean isServed(MountSource source) {
        return Mount.at(home(source))
                .map(mount -> mount.dataset().isPresent()
                        ? MountTools.attempt("stat", "-f", home(source))
                        : MountTools.attempt("dd", "if=" + file(source), "iflag=direct", "of=/dev/null", "count=1"))
                .filter(result -> result.status() == 0)
                .isPresent();
    }

    /** Empty for a local volume, and for a device that 0.3.0 made. */
    Optional<Path> socket(MountSource source) {
        try {
            return Optional.of(Files.readSymbolicLink(socketLink(source)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new MountException("read " + socketLink(source), e);
        }
    }

    /** Whatever is left of the volume's attachments, also after a crash half-way. */
    Set<MountSource> sources(VolumeId volume) {
        Stream<MountSource> homes = Holders.names(directory).flatMap(name -> MountSource.ofFile(name).stream());
        return Stream.concat(homes, LoopDevice.all().stream().map(LoopDevice::source))
                .filter(source -> source.volume().equals(volume))
                .collect(Collectors.toSet());
    }

    /** Its uses, in every mount namespace. */
    List<Holders.Seen> mounts(MountSource source) {
        List<LoopDevice> loops = loops(source).toList();
        Optional<String> dataset = Mount.at(home(source)).map(Mount::device);
        return Holders.mounts(mount -> loops.stream().anyMatch(loop -> loop.isUsedBy(mount))
                || (DatasetBinds.isUse(mount) && dataset.equals(Optional.of(mount.device()))));
    }

    /** In words, what keeps it from being closed. */
    Optional<String> holder(MountSource source) {
        return Holders.among(mounts(source))
                .or(() ->
                        loops(source).flatMap(loop -> Holders.of(loop).stream()).findFirst());
    }

    /** Does nothing while anything holds it: the device's number could pass to another volume under a mount. */
    boolean close(MountSource source) {
        List<LoopDevice> loops = loops(source).toList();
        if (!mounts(source).isEmpty()
                || !Deadline.in(SETTLING)
                        .poll(() ->
                                loops.stream().allMatch(loop -> Holders.of(loop).isEmpty()))) {
            return false;
        }
        loops.stream().filter(loop -> !loop.readOnly()).forEach(this::flushOrMark);
        loops.forEach(loop -> MountTools.attempt("losetup", "--detach", loop.device()));
        if (!Deadline.in(CLOSING).poll(() -> loops(source).findAny().isEmpty())) {
            throw MountException.Kind.NOT_READY.exception(
                    "The device of " + source.name() + " is still open in some process. End that, and try again.");
        }
        if (Mount.at(home(source)).isPresent()) {
            // Lazily, because the kernel lets go of the file a moment after the device has gone.
            MountTools.run("umount", "--lazy", "--no-canonicalize", Mount.resolved(home(source)));
        }
        try {
            for (Path path : List.of(formatMark(source), log(source), socketLink(source), home(source))) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw new MountException("clean up in " + directory, e);
        }
        return true;
    }

    Path formatMark(MountSource source) {
        return directory.resolve(source.fileName() + ".formatting");
    }

    /** {@code umount} succeeds even if it could write nothing. The mark has the agent record the detach as unclean. */
    private void flushOrMark(LoopDevice loop) {
        try {
            loop.flush();
        } catch (MountException unflushed) {
            try {
                Files.writeString(FrontendSocket.lossMark(Files.readSymbolicLink(socketLink(loop.source()))), "");
            } catch (NoSuchFileException e) {
                // The attachment has ended, and its agent has seen this device.
            } catch (IOException e) {
                throw new MountException("note that " + loop.source().name() + " has lost writes", e);
            }
        }
    }

    /**
     * A buffered device would pass one request at a time, and cache everything twice. The sector size is given because
     * direct I/O lets the kernel choose it, and a file system does not mount on larger sectors than it was made on.
     */
    private LoopDevice createLoop(MountSource source, boolean readOnly) {
        Size size = volumeSize(source)
                .or(() -> loops(source).findFirst().map(LoopDevice::size))
                .orElseThrow(() -> outdated(source));
        String device = MountTools.run(
                        "losetup",
                        readOnly ? "-fr" : "-f",
                        "--show",
                        "--direct-io=on",
                        "--sector-size=" + LoopDevice.SECTOR_BYTES,
                        "--sizelimit=" + size.bytes(),
                        file(source))
                .strip();
        return LoopDevice.named(device.substring(device.lastIndexOf('/') + 1))
                .orElseThrow(() -> MountException.Kind.FAILED.exception("losetup gave no device: " + device));
    }

    private Optional<Size> volumeSize(MountSource source) {
        return socket(source).flatMap(FrontendSocket::volumeSize);
    }

    /** Such an attachment may drop a TRIM, and a file system would then find old bytes where it had written zeroes. */
    private static MountException outdated(MountSource source) {
        return MountException.Kind.NOT_READY.exception(
                "Volume " + source.name()
                        + " was attached by Holdfast 0.3.0, and that attachment takes no new mount. Once this node is upgraded, detach the volume and attach it again.");
    }

    /** What runs a command so that it outlives the caller. In a container, HOLDFAST_SETSID moves it into another. */
    private static List<String> detached() {
        String given = System.getenv("HOLDFAST_SETSID");
        if (given != null) {
            return List.of(given);
        }
        // The test that sd_booted(3) makes.
        return Files.isDirectory(Path.of("/run/systemd/system")) ? OWN_SCOPE : List.of("setsid");
    }

    private void serve(MountSource source, FrontendSocket frontend) {
        if (FrontendSocket.volumeSize(frontend.socket()).isEmpty()) {
            throw outdated(source);
        }
        List<String> command = new ArrayList<>(detached());
        MountTools.require(command.get(0), "nbdfuse", "perl");
        command.addAll(BOUNDED_LOG);
        command.addAll(
                List.of("nbdfuse", "-C", "1", file(source).toString(), frontend.growableUri(source.attachment())));
        try {
            Files.createDirectories(home(source));
            Files.createSymbolicLink(socketLink(source), frontend.socket());
            Process process = ProgramRunner.builder(command)
                    .directory(directory.toFile())
                    .redirectOutput(log(source).toFile())
                    .start();
            Deadline.in(STARTING)
                    .poll(() -> !process.isAlive() || Mount.at(home(source)).isPresent());
            if (!isServed(source)) {
                process.destroyForcibly();
                String words = Files.readString(log(source), ISO_8859_1).strip();
                close(source);
                throw MountException.Kind.FAILED.exception("nbdfuse did not start: " + words);
            }
        } catch (IOException e) {
            throw new MountException("start nbdfuse", e);
        }
    }

    private static Stream<LoopDevice> loops(MountSource source) {
        return LoopDevice.all().stream().filter(loop -> loop.source().equals(source));
    }

    Path home(MountSource source) {
        return directory.resolve(source.fileName());
    }

    private Path file(MountSource source) {
        return home(source).resolve(source.fileName());
    }

    private Path socketLink(MountSource source) {
        return directory.resolve(source.fileName() + ".socket");
    }

    private Path log(MountSource source) {
        return directory.resolve(source.fileName() + ".log");
    }
}
