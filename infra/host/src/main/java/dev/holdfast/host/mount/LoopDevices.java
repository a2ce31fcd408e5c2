package dev.holdfast.host.mount;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.commands.id.VolumeId;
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
                .orElseGet(() -> {
                    String device = MountTools.run("losetup", readOnly ? "-fr" : "-f", "--show", file(source))
                            .strip();
                    return LoopDevice.named(device.substring(device.lastIndexOf('/') + 1))
                            .orElseThrow(
                                    () -> MountException.Kind.FAILED.exception("losetup gave no device: " + device));
                });
    }

    /** Only a live nbdfuse answers {@code statfs}, which the kernel does not cache. */
    boolean isServed(MountSource source) {
        return Mount.at(home(source))
                .map(mount -> mount.dataset().isPresent() ? home(source) : file(source))
                .filter(path -> MountTools.attempt("stat", "-f", path).status() == 0)
                .isPresent();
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
        List<String> command = new ArrayList<>(detached());
        MountTools.require(command.get(0), "nbdfuse", "perl");
        command.addAll(List.of("nbdfuse", "-C", "1", file(source).toString(), "--command"));
        command.addAll(frontend.relay());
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
        return directory.resolve(source.fileName() + ".gate");
    }

    private Path log(MountSource source) {
        return directory.resolve(source.fileName() + ".log");
    }
}
