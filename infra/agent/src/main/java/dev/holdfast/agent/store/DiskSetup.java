package dev.holdfast.agent.store;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a node's disks when its agent starts, from the command line and from the disks that it has had before.
 *
 * <ul>
 *   <li>A directory with this node's stamp is that disk, wherever it was before.
 *   <li>One with any other stamp is refused, before anything is written anywhere.
 *   <li>One without a stamp is a new disk, unless a disk has been there: then that disk is missing.
 *   <li>A disk that is no longer named stays for as long as it holds replicas, so a forgotten flag loses nothing.
 *   <li>A node that names no disk has one inside its data directory.
 * </ul>
 */
public record DiskSetup(DataDirectory data, ClusterId cluster, NodeId node) {
    record Remembered(List<Entry> disks) {}

    record Entry(String path, DiskId diskId, @Nullable Size capacityBytes) {}

    public Disks open(List<DiskOption> named) throws IOException {
        boolean forgetful = isListLost();
        List<DiskDirectory> earlier = remembered();
        for (DiskDirectory disk : earlier) {
            restampIfDamaged(disk.path(), disk.id());
        }
        List<DiskDirectory> disks = new ArrayList<>();
        List<DiskDirectory> fresh = new ArrayList<>();
        requireApart(data, named);
        for (DiskOption option : named) {
            if (earlier.stream().noneMatch(disk -> disk.path().equals(option.path()))) {
                requireStampIfUsed(option.path());
            }
            Optional<DiskDirectory.Stamp> known = ownStamp(option.path())
                    .or(() -> earlier.stream()
                            .filter(disk -> disk.path().equals(option.path()))
                            .map(DiskDirectory::stamp)
                            .findFirst());
            DiskDirectory disk = new DiskDirectory(option.path(), known.orElseGet(this::newStamp), option.capacity());
            if (known.isEmpty()) {
                requireUnused(option.path());
                if (forgetful) {
                    Log.info(
                            option.path()
                                    + " may be the mount point of a disk that is missing, so it is not used. Mount the disk and restart the agent. If it is a new disk, start the agent once without it.");
                } else {
                    fresh.add(disk);
                }
            }
            disks.add(disk);
        }
        for (DiskDirectory disk : earlier) {
            if (disks.stream().noneMatch(other -> other.path().equals(disk.path())) && holdsReplicas(disk)) {
                Log.info(disk.path() + " is not named by --disk, but stays in use while it holds replicas.");
                disks.add(disk);
            }
        }
        List<DiskDirectory> inner = inner();
        requireNoClones(Stream.concat(disks.stream(), inner.stream()).toList());

        for (DiskDirectory disk : fresh) {
            format(disk.path(), disk.stamp());
        }
        if (forgetful || !disks.equals(earlier)) {
            remember(disks);
        }
        if (disks.isEmpty() && inner.isEmpty()) {
            disks.add(formatInner());
        }
        for (DiskDirectory disk : inner) {
            if (named.isEmpty() || holdsReplicas(disk)) {
                disks.add(disk);
            }
        }
        SpaceReserve.of(data.root()).open();
        disks.stream().filter(DiskDirectory::isPresent).forEach(DiskSetup::prepare);
        return new Disks(disks);
    }

    /** Refuses what {@link #open} would refuse a node that has yet to join, so that it does not join in vain. Changes nothing. */
    public static void requireFresh(DataDirectory data, List<DiskOption> named) throws IOException {
        requireApart(data, named);
        paths(data, named).forEach(DiskSetup::requireUnused);
    }

    /** The stamp of the first of the disks that has one, whoever's it is. Changes nothing. */
    public static Optional<DiskDirectory.Stamp> firstStamp(DataDirectory data, List<DiskOption> named)
            throws IOException {
        for (Path path : paths(data, named)) {
            if (Files.isReadable(path.resolve(DiskDirectory.STAMP))) {
                return DiskDirectory.stampAt(path);
            }
        }
        return Optional.empty();
    }

    private static List<Path> paths(DataDirectory data, List<DiskOption> named) throws IOException {
        return Stream.concat(named.stream().map(DiskOption::path), Directories.list(data.disks()).stream())
                .toList();
    }

    /** The disks of the last start. Changes nothing. */
    public Disks reopen() throws IOException {
        return new Disks(Stream.concat(remembered().stream(), inner().stream()).toList());
    }

    /** A disk that takes no writes can still be read from, and is no reason to give up the others. */
    private static void prepare(DiskDirectory disk) {
        try {
            disk.prepare();
        } catch (IOException e) {
            Log.info("The disk at " + disk.path() + " takes no writes: " + Log.describe(e));
        }
    }

    private List<DiskDirectory> remembered() throws IOException {
        return list().stream()
                .flatMap(file -> file.disks().stream())
                .map(entry -> new DiskDirectory(Path.of(entry.path()), stampOf(entry.diskId()), entry.capacityBytes()))
                .toList();
    }

    private boolean isListLost() throws IOException {
        return Files.exists(data.namedDisks()) && list().isEmpty();
    }

    private Optional<Remembered> list() throws IOException {
        return StateFile.readOrForget(
                data.namedDisks(), Remembered.class, "Only the disks that --disk names are used.");
    }

    private void remember(List<DiskDirectory> disks) throws IOException {
        StateFile.write(
                data.namedDisks(),
                new Remembered(disks.stream()
                        .map(disk -> new Entry(disk.path().toString(), disk.id(), disk.capacity()))
                        .toList()));
    }

    /** The disk is known by its place. Each replica on it has a stamp of its own. */
    private void restampIfDamaged(Path path, DiskId disk) {
        Path file = path.resolve(DiskDirectory.STAMP);
        try {
            if (Files.isReadable(file)
                    && StateFile.readOrForget(file, DiskDirectory.Stamp.class, "It is written again.")
                            .isEmpty()) {
                StateFile.write(file, stampOf(disk));
            }
        } catch (IOException e) {
            Log.info(file + " cannot be mended: " + Log.describe(e));
        }
    }

    /** With the stamp and the list of disks both lost, only the server knows the disk's ID. */
    private void requireStampIfUsed(Path path) throws IOException {
        Path file = path.resolve(DiskDirectory.STAMP);
        if (Files.isDirectory(path.resolve(DiskDirectory.REPLICAS))
                && (!Files.exists(file)
                        || (Files.isReadable(file)
                                && StateFile.readOrForget(file, DiskDirectory.Stamp.class, "No list of disks has it.")
                                        .isEmpty()))) {
            throw new UnusableException(
                    "--disk %s holds replicas, but has no readable stamp. It was left as it is. If it is this node's, take its ID from 'holdfast node get', and write this to %s: {\"format\":1,\"clusterId\":\"%s\",\"nodeId\":\"%s\",\"diskId\":\"ID\"}. If not, name an empty directory."
                            .formatted(path, file, cluster, node));
        }
    }

    private List<DiskDirectory> inner() throws IOException {
        List<DiskDirectory> disks = new ArrayList<>();
        for (Path path : Directories.list(data.disks())) {
            if (path.getFileName().toString().matches("disk-\\w{20}")) {
                restampIfDamaged(path, new DiskId(path.getFileName().toString()));
            }
            DiskDirectory.Stamp stamp = ownStamp(path)
                    .orElseThrow(() -> new UnusableException(
                            path + " has no " + DiskDirectory.STAMP + ". Mount the disk, or remove the directory."));
            disks.add(new DiskDirectory(path, stamp, null));
        }
        return disks;
    }

    private Optional<DiskDirectory.Stamp> ownStamp(Path path) throws IOException {
        // Also true of a disk that answers with errors, which then counts as missing.
        if (!Files.isReadable(path.resolve(DiskDirectory.STAMP))) {
            return Optional.empty();
        }
        Optional<DiskDirectory.Stamp> found = DiskDirectory.stampAt(path);
        if (found.isPresent() && !found.get().equals(stampOf(found.get().diskId()))) {
            throw new UnusableException(
                    "The disk at %s belongs to %s of %s, and this is %s of %s. It was left as it is: use another disk."
                            .formatted(path, found.get().nodeId(), found.get().clusterId(), node, cluster));
        }
        return found;
    }

    private static boolean holdsReplicas(DiskDirectory disk) throws IOException {
        return disk.isPresent() && !disk.entries().isEmpty();
    }

    private static void requireApart(DataDirectory data, List<DiskOption> named) throws IOException {
        List<Path> taken = new ArrayList<>(List.of(data.disks()));
        for (DiskOption option : named) {
            Path path = Files.exists(option.path()) ? option.path().toRealPath() : option.path();
            for (Path other : taken) {
                if (path.startsWith(other) || other.startsWith(path)) {
                    throw new UnusableException("--disk %s overlaps %s. Give each disk a directory of its own."
                            .formatted(option.path(), other));
                }
            }
            taken.add(path);
        }
    }

    private static void requireUnused(Path path) {
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new UnusableException("--disk " + path + " is not a directory. Mount it, and name the mount point.");
        }
        for (String name :
                List.of(DiskDirectory.STAMP, DiskDirectory.REPLICAS, DiskDirectory.SCRATCH, SpaceReserve.NAME)) {
            if (Files.exists(path.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
                throw new UnusableException(
                        "--disk %s has no readable stamp, but already holds '%s'. It was left as it is: name an empty directory."
                                .formatted(path, name));
            }
        }
    }

    private static void requireNoClones(List<DiskDirectory> disks) {
        Map<DiskId, Path> seen = new HashMap<>();
        for (DiskDirectory disk : disks) {
            Path other = disk.isPresent() ? seen.put(disk.id(), disk.path()) : null;
            if (other != null) {
                throw new UnusableException("%s and %s are both stamped as %s. Unmount or remove the copy."
                        .formatted(other, disk.path(), disk.id()));
            }
        }
    }

    private DiskDirectory formatInner() throws IOException {
        DiskDirectory.Stamp stamp = newStamp();
        Path draft = data.root().resolve("disk.tmp");
        Path path = data.disks().resolve(stamp.diskId().value());
        Directories.remove(draft);
        format(draft, stamp);
        Directories.create(data.disks());
        try {
            Directories.rename(draft, path);
        } catch (AtomicMoveNotSupportedException e) {
            Directories.remove(draft);
            throw new UnusableException(
                    data.disks() + " is a file system of its own. Mount that elsewhere, and name it with --disk.");
        }
        return new DiskDirectory(path, stamp, null);
    }

    private static void format(Path path, DiskDirectory.Stamp stamp) throws IOException {
        Directories.create(path);
        StateFile.write(path.resolve(DiskDirectory.STAMP), stamp);
    }

    private DiskDirectory.Stamp newStamp() {
        return stampOf(DiskId.next(Ids.secure()));
    }

    private DiskDirectory.Stamp stampOf(DiskId disk) {
        return new DiskDirectory.Stamp(cluster, node, disk);
    }
}
