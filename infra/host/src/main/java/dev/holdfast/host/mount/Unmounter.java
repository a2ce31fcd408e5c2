package dev.holdfast.host.mount;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Takes a volume off its paths. A process that starts with a private copy of the mount table keeps a copy of each mount, which
 * {@code umount} does not reach.
 */
record Unmounter(LoopDevices devices) {
    /** Takes the devices away too. If something elsewhere holds one, the last mount is put back. */
    void unmount(VolumeId volume, List<Path> directories) throws IOException {
        Optional<MountedVolume> last = Optional.empty();
        for (Path directory : directories) {
            last = MountedVolume.at(directory);
            unmountAt(volume, directory);
        }
        for (MountSource source : devices.sources(volume)) {
            List<MountedVolume> here = MountedVolume.all(source);
            if (!here.isEmpty()) {
                throw stillMounted(source, here);
            }
            for (Path directory : directories) {
                releaseCopies(source, directory);
            }
            if (!devices.close(source)) {
                String holder = devices.holder(source).orElse("in use");
                Optional<MountedVolume> working =
                        last.filter(mounted -> mounted.source().equals(source)
                                && mounted.mount().root().equals("/")
                                && devices.isServed(source));
                working.ifPresent(this::putBack);
                throw held(
                        source, holder, working.map(mounted -> mounted.mount().point()));
            }
        }
    }

    void unmountAt(VolumeId volume, Path path) {
        while (true) {
            MountedVolume mounted = MountedVolume.at(path)
                    .filter(found -> found.source().volume().equals(volume))
                    .orElse(null);
            if (mounted == null) {
                return;
            }
            ProgramRunner.Result result = MountTools.attempt("umount", "--no-canonicalize", Mount.resolved(path));
            if (result.output().contains("target is busy")) {
                String user = devices.mounts(mounted.source()).stream()
                        .filter(seen -> seen.user().isPresent())
                        .findFirst()
                        .map(Holders.Seen::toString)
                        .orElse("in use");
                throw held(mounted.source(), user, Optional.of(path));
            } else if (result.status() != 0) {
                throw MountTools.failure("umount", result);
            }
        }
    }

    /**
     * Removing a directory unmounts whatever other namespaces have on it, so it is made anew. That is not done under a process
     * that uses its copy, which would go on to write beneath it.
     */
    void releaseCopies(MountSource source, Path directory) throws IOException {
        List<Holders.Seen> copies = devices.mounts(source);
        if (copies.isEmpty()
                || copies.stream().anyMatch(copy -> copy.user().isPresent())
                || !Files.isDirectory(directory)) {
            return;
        }
        Path real = Mount.resolved(directory);
        Map<String, Object> attributes = Files.readAttributes(real, "unix:uid,gid,mode");
        if (real.toFile().delete()) {
            Files.createDirectory(real);
            for (String name : List.of("uid", "gid", "mode")) {
                Files.setAttribute(real, "unix:" + name, attributes.get(name));
            }
        }
    }

    static MountException stillMounted(MountSource source, List<MountedVolume> mounts) {
        String paths = mounts.stream()
                .map(mounted -> mounted.mount().point().toString())
                .collect(Collectors.joining(", "));
        return MountException.Kind.NOT_READY.exception(
                "Volume " + source.name() + " is still mounted at " + paths + ". Unmount it there first.");
    }

    private void putBack(MountedVolume mounted) {
        Mount mount = mounted.mount();
        LoopDevice loop = mounted.loop();
        if (loop == null) {
            MountTools.run("mount", "-o", "bind," + mount.options(), devices.home(mounted.source()), mount.point());
        } else {
            loop.mount(mount.type(), mount.options(), mount.point());
        }
    }

    private static MountException held(MountSource source, String holder, Optional<Path> stays) {
        return MountException.Kind.NOT_READY.exception("Volume " + source.name() + " is " + holder
                + stays.map(path -> ", so it stays mounted at " + path).orElse("")
                + ". End that, and try again.");
    }
}
