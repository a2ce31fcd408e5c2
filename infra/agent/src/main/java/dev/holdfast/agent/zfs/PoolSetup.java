package dev.holdfast.agent.zfs;

import dev.holdfast.agent.fence.DatasetRecord;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.DiskDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.Executables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Works out a node's pools when its agent starts.
 *
 * <ul>
 *   <li>A dataset with this node's stamp is that disk, whatever it was called before.
 *   <li>One with any other stamp is refused, before anything is written anywhere.
 *   <li>One without a stamp is a new disk. If it does not exist and its parent does, it is created.
 *   <li>One that was here at the last start and cannot be found is missing, and the node runs without it.
 *   <li>One that is no longer named stays for as long as it holds volumes, so a forgotten flag loses nothing.
 * </ul>
 */
public record PoolSetup(DataDirectory data, ClusterId cluster, NodeId node) {
    record Remembered(List<Entry> pools) {}

    record Entry(String name, DiskId diskId, Size capacityBytes) {}

    /** Refuses what {@link #open} would refuse a node that has yet to join, so that it does not join in vain. Changes nothing. */
    public static void requireFresh(List<PoolOption> named) {
        for (PoolOption option : named) {
            String stamp = stampOf(option);
            if (!stamp.isEmpty()) {
                throw taken(option, stamp);
            }
        }
    }

    /** The stamp of the first of these that has one. */
    public static Optional<DiskDirectory.Stamp> firstStamp(List<PoolOption> named) {
        return named.stream()
                .map(option -> stampOf(option).split("/", -1))
                .filter(parts -> parts.length == 3)
                .map(parts ->
                        new DiskDirectory.Stamp(new ClusterId(parts[0]), new NodeId(parts[1]), new DiskId(parts[2])))
                .findFirst();
    }

    /** For {@code holdfast doctor}. It fails as a start would if ZFS or the pool cannot be found, and changes nothing. */
    public static String examine(PoolOption option) {
        String stamp = stampOf(option);
        return option.name() + (stamp.isEmpty() ? " can take local volumes." : " is stamped " + stamp + ".");
    }

    List<Pool> open(List<PoolOption> named, List<DatasetRecord> volumes) throws IOException {
        Path file = data.root().resolve("pools.json");
        List<Entry> earlier = StateFile.readOrForget(
                        file, Remembered.class, "Only the pools that --zfs-pool names are used.")
                .map(Remembered::pools)
                .orElse(List.of());
        Map<PoolOption, Optional<Entry>> known = new LinkedHashMap<>();
        for (PoolOption option : named) {
            known.put(option, recognise(option, earlier));
        }
        Map<DiskId, Entry> entries = new LinkedHashMap<>();
        for (Map.Entry<PoolOption, Optional<Entry>> each : known.entrySet()) {
            Entry entry = each.getValue().isPresent() ? each.getValue().get() : format(each.getKey());
            Entry other = entries.put(entry.diskId(), entry);
            if (other != null) {
                throw new UnusableException("%s and %s are both stamped as %s. Name only the original."
                        .formatted(other.name(), entry.name(), entry.diskId()));
            }
        }
        for (Entry entry : earlier) {
            if (!entries.containsKey(entry.diskId()) && holdsVolumes(entry, volumes)) {
                entries.put(entry.diskId(), entry);
                Log.info("The pool " + entry.diskId() + " at " + entry.name()
                        + " is not named by --zfs-pool, but stays in use while it holds volumes.");
            }
        }
        List<Entry> now = List.copyOf(entries.values());
        if (!now.equals(earlier)) {
            StateFile.write(file, new Remembered(now));
        }
        return now.stream()
                .map(entry -> new Pool(entry.name(), stamp(entry.diskId()), entry.capacityBytes()))
                .toList();
    }

    /** Empty for a new disk. */
    private Optional<Entry> recognise(PoolOption option, List<Entry> earlier) throws IOException {
        Optional<Entry> before = earlier.stream()
                .filter(entry -> entry.name().equals(option.name()))
                .findFirst();
        if (before.isPresent() && !canBeFound(option)) {
            return before;
        }
        String stamp = stampOf(option);
        String mine = cluster + "/" + node + "/";
        if (stamp.isEmpty()) {
            return Optional.empty();
        } else if (!stamp.startsWith(mine)) {
            throw taken(option, stamp);
        }
        return Optional.of(entry(option, new DiskId(stamp.substring(mine.length()))));
    }

    /** One that is missing is let go. It is known by its stamp when it is named again. */
    private boolean holdsVolumes(Entry entry, List<DatasetRecord> volumes) {
        Pool pool = new Pool(entry.name(), stamp(entry.diskId()), entry.capacityBytes());
        return volumes.stream().anyMatch(volume -> volume.diskId().equals(pool.id()))
                && !new Pools(cluster, List.of(pool)).look().held().isEmpty();
    }

    private Entry format(PoolOption option) throws IOException {
        DiskId id = DiskId.next(Ids.secure());
        String assignment = Dataset.DISK + "=" + Pool.spell(stamp(id));
        if (Zfs.find(option.name()).isPresent()) {
            Zfs.run("set", assignment, option.name());
        } else {
            Zfs.create(option.name(), List.of(assignment, "mountpoint=none"));
        }
        return entry(option, id);
    }

    /** The space is measured once, since it moves with every write to the pool, and each change of a capacity is an event. */
    private static Entry entry(PoolOption option, DiskId id) throws IOException {
        Size capacity = option.capacity();
        if (capacity == null) {
            Dataset root = Zfs.find(option.name()).orElseThrow(() -> new IOException(option.name() + " is gone."));
            capacity = Size.mebibytes((root.number("used") + root.number("available")) >> 20);
        }
        return new Entry(option.name(), id, capacity);
    }

    private static boolean canBeFound(PoolOption option) {
        try {
            return Zfs.find(option.name()).isPresent();
        } catch (IOException e) {
            return false;
        }
    }

    /** Empty if it has none, or has yet to be created. */
    private static String stampOf(PoolOption option) {
        Executables.require(UnusableException::new, "zfs");
        String parent = option.name().replaceFirst("/[^/]*$", "");
        try {
            Optional<Dataset> found = Zfs.find(option.name());
            if (found.isEmpty() && Zfs.find(parent).isEmpty()) {
                throw new UnusableException(
                        "--zfs-pool " + option.name() + ": ZFS has no " + parent + ". Create or import it first.");
            }
            return found.map(dataset -> dataset.text(Dataset.DISK)).orElse("");
        } catch (IOException e) {
            throw new UnusableException("--zfs-pool " + option.name() + " cannot be read. " + Log.describe(e), e);
        }
    }

    private static UnusableException taken(PoolOption option, String stamp) {
        return new UnusableException(
                "--zfs-pool %s is another node's disk, stamped %s. It was left as it is: name another dataset, or use that node's data directory."
                        .formatted(option.name(), stamp));
    }

    private DiskDirectory.Stamp stamp(DiskId id) {
        return new DiskDirectory.Stamp(cluster, node, id);
    }
}
