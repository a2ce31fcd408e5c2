package dev.holdfast.agent.zfs;

import dev.holdfast.agent.fence.DatasetRecord;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The node's pools, and what it finds in them. It only looks: what differs is mended by orders. */
final class Pools {
    private final ClusterId cluster;
    private final List<Pool> all;
    private volatile Set<DiskId> present = Set.of();

    /** A dataset that is stamped as a volume of this cluster, and has that volume's name. */
    record Held(Pool pool, Dataset.Stamp stamp, Size quota, Size used) {}

    /** {@code drafts} are clones that are not whole. They are no volumes, but one whose clone was given up has to be deleted. */
    record Contents(
            List<Inventory.DiskUsage> usage,
            List<Held> held,
            List<Inventory.HeldReplica> drafts,
            List<Inventory.Stranger> strangers) {}

    Pools(ClusterId cluster, List<Pool> all) {
        this.cluster = cluster;
        this.all = all;
    }

    boolean has(DiskId disk) {
        return all.stream().anyMatch(pool -> pool.id().equals(disk));
    }

    boolean isPlaceOf(VolumeId volume, String dataset) {
        return all.stream().anyMatch(pool -> pool.placeOf(volume).equals(dataset));
    }

    /** Those that were there at the last look. */
    List<Disk> describe() {
        return all.stream()
                .filter(pool -> present.contains(pool.id()))
                .map(pool -> new Disk(pool.id(), pool.capacity(), VolumeKind.LOCAL))
                .toList();
    }

    /** Empty while its pool is missing. */
    Optional<VolumeDataset> datasetOf(DatasetRecord record) throws IOException {
        for (Pool pool : all) {
            if (pool.id().equals(record.diskId()) && !pool.look().isEmpty()) {
                return Optional.of(
                        new VolumeDataset(pool, new Dataset.Stamp(cluster, record.volumeId(), record.replicaId())));
            }
        }
        return Optional.empty();
    }

    Contents look() {
        Contents contents = new Contents(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        present =
                all.stream().filter(pool -> count(pool, contents)).map(Pool::id).collect(Collectors.toSet());
        return contents;
    }

    /** Returns whether the pool is there. */
    private boolean count(Pool pool, Contents contents) {
        String trouble = "The pool " + pool.id() + " is missing. Import it.";
        try {
            List<Dataset> datasets = pool.look();
            if (!datasets.isEmpty()) {
                Size free = new Size(datasets.get(0).number("available"));
                Size total = free.plus(new Size(datasets.get(0).number("used")));
                contents.usage().add(new Inventory.DiskUsage(pool.id(), pool.name(), total, free));
                datasets.stream().skip(1).forEach(dataset -> sort(pool, dataset, contents));
                return true;
            }
        } catch (IOException e) {
            trouble = "The pool cannot be read: " + Log.describe(e);
        }
        contents.usage().add(new Inventory.DiskUsage(pool.id(), pool.name(), Size.ZERO, Size.ZERO));
        contents.strangers().add(new Inventory.Stranger(Inventory.Stranger.Kind.MISSING_DISK, pool.name(), trouble));
        return false;
    }

    private void sort(Pool pool, Dataset dataset, Contents contents) {
        Dataset.Stamp stamp =
                dataset.stamp().filter(found -> found.cluster().equals(cluster)).orElse(null);
        if (stamp != null && dataset.name().equals(pool.placeOf(stamp.volume()))) {
            contents.held()
                    .add(new Held(pool, stamp, new Size(dataset.number("refquota")), new Size(dataset.number("used"))));
        } else if (stamp != null && dataset.name().equals(pool.placeOf(stamp.volume()) + Pool.DRAFT)) {
            contents.drafts().add(new Inventory.HeldReplica(stamp.volume(), stamp.replica(), dataset.name()));
        } else {
            String detail = "The dataset " + dataset.owner() + ", and is left as it is.";
            contents.strangers()
                    .add(new Inventory.Stranger(Inventory.Stranger.Kind.UNKNOWN_FILE, dataset.name(), detail));
        }
    }
}
