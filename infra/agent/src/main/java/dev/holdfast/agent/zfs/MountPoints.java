package dev.holdfast.agent.zfs;

import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.host.mount.Holders;
import dev.holdfast.host.mount.Mount;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Mounts datasets, each at a directory that is named for its attachment and goes with it. The kernel's table says what is
 * mounted. A client cannot be shut out of a file system, so nothing is unmounted while anybody uses it.
 */
record MountPoints(Path directory, Pools pools) {
    String uriOf(AttachmentId attachment) {
        return pointOf(attachment).toUri().toString().replaceFirst("/$", "");
    }

    /** A file system whose server has died is still in the table, but has no size. */
    boolean isServed(VolumeId volume, AttachmentId attachment) {
        return isMounted(volume, attachment) && pointOf(attachment).toFile().getTotalSpace() > 0;
    }

    boolean isMounted(VolumeId volume, AttachmentId attachment) {
        return mountsOf(volume).stream().anyMatch(mount -> mount.point().equals(pointOf(attachment)));
    }

    void mount(VolumeDataset dataset, AttachmentId attachment) throws IOException {
        VolumeId volume = dataset.stamp().volume();
        if (!isMounted(volume, attachment)) {
            unmountAll(volume);
            Directories.create(pointOf(attachment));
            Zfs.run("set", "mountpoint=" + pointOf(attachment), dataset.name());
            // Some releases mount a dataset as soon as it has a mount point.
            if (!isMounted(volume, attachment)) {
                Zfs.run("mount", dataset.name());
            }
        }
    }

    /** Fails, for now, while the dataset is bound anywhere else, in any mount namespace, or has an open file. */
    void unmountAll(VolumeId volume) throws IOException {
        List<Mount> mounts = mountsOf(volume);
        for (Mount mount : mounts) {
            // The data directory may show at several paths, and the attachment's directory with it.
            if (mount.attachment().isEmpty()) {
                throw new IOException(volume + " is still mounted at " + mount.point() + ". Unmount it there.");
            }
        }
        List<String> devices = mounts.stream().map(Mount::device).toList();
        for (Holders.Seen seen : devices.isEmpty()
                ? List.<Holders.Seen>of()
                : Holders.mounts(mount -> devices.contains(mount.device()))) {
            // An idle copy of the attachment's own mount goes with its directory.
            if (seen.mount().attachment().isEmpty() || seen.user().isPresent()) {
                throw new IOException(volume + " is still " + seen + ". End that.");
            }
        }
        for (Mount mount : mounts) {
            if (directory.equals(mount.point().getParent())) {
                Zfs.unmount(mount.point());
            }
        }
    }

    /** So that a late write to the old path fails, instead of filling the node's own disk. */
    void remove(AttachmentId attachment) throws IOException {
        try {
            Files.deleteIfExists(pointOf(attachment));
        } catch (DirectoryNotEmptyException e) {
            Log.info(pointOf(attachment) + " holds files that are not on the volume, so it stays.");
        }
    }

    List<Inventory.HeldAttachment> held() {
        return Mount.all().stream()
                .filter(mount -> directory.equals(mount.point().getParent()))
                .flatMap(mount -> mount.dataset().stream()
                        .flatMap(volume ->
                                mount.attachment().map(id -> new Inventory.HeldAttachment(volume, id)).stream()))
                .toList();
    }

    private Path pointOf(AttachmentId attachment) {
        return directory.resolve(attachment.value());
    }

    /** A backup of it in another pool has the same last name, and is none of them. */
    private List<Mount> mountsOf(VolumeId volume) {
        return Mount.all().stream()
                .filter(mount -> pools.isPlaceOf(volume, mount.source())
                        || directory.equals(mount.point().getParent()))
                .filter(mount -> mount.dataset().equals(Optional.of(volume)))
                .toList();
    }
}
