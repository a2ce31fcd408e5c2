package dev.holdfast.agent.store;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The node's disks, each a stamped directory, and the replicas on them. */
public final class Disks {
    private static final String STAMP = "disk.json";
    private static final String REPLICAS = "replicas";

    private final Map<DiskId, Path> directories;

    record Stamp(ClusterId clusterId, NodeId nodeId, DiskId diskId) {}

    private Disks(Map<DiskId, Path> directories) {
        this.directories = directories;
    }

    /** Finds the disks, and makes one if there is none. A disk of another node or cluster is neither wiped nor adopted. */
    public static Disks open(DataDirectory data, ClusterId cluster, NodeId node) throws IOException {
        if (Directories.list(data.disks()).isEmpty()) {
            format(data, new Stamp(cluster, node, DiskId.next(Ids.secure())));
        }
        Map<DiskId, Path> found = new LinkedHashMap<>();
        for (Path directory : Directories.list(data.disks())) {
            Stamp stamp = StateFile.read(directory.resolve(STAMP), Stamp.class)
                    .orElseThrow(() -> new UnusableException(
                            directory + " has no " + STAMP + ". Mount the disk, or remove the directory."));
            if (!stamp.clusterId().equals(cluster) || !stamp.nodeId().equals(node)) {
                throw new UnusableException(
                        "%s belongs to %s of %s, and this is %s of %s. Move it out of the data directory."
                                .formatted(directory, stamp.nodeId(), stamp.clusterId(), node, cluster));
            }
            Directories.remove(directory.resolve(ReplicaDirectory.SCRATCH));
            found.put(stamp.diskId(), directory);
        }
        return new Disks(found);
    }

    private static void format(DataDirectory data, Stamp stamp) throws IOException {
        Path draft = data.root().resolve("disk.tmp");
        Directories.remove(draft);
        Files.createDirectories(draft.resolve(REPLICAS));
        StateFile.write(draft.resolve(STAMP), stamp);
        Directories.create(data.disks());
        Directories.rename(draft, data.disks().resolve(stamp.diskId().value()));
    }

    public Set<DiskId> ids() {
        return directories.keySet();
    }

    /** Each disk with the given capacity, or else its file system's. */
    public List<Disk> describe(@Nullable Size capacity) throws IOException {
        List<Disk> disks = new ArrayList<>();
        for (Map.Entry<DiskId, Path> disk : directories.entrySet()) {
            disks.add(new Disk(
                    disk.getKey(),
                    capacity != null
                            ? capacity
                            : new Size(Files.getFileStore(disk.getValue()).getTotalSpace())));
        }
        return disks;
    }

    public ReplicaDirectory on(DiskId disk, ReplicaId replica) {
        return at(requireNonNull(directories.get(disk)), replica);
    }

    /** Where the replica would be on each disk. */
    public List<ReplicaDirectory> placesOf(ReplicaId replica) {
        return directories.values().stream().map(disk -> at(disk, replica)).toList();
    }

    public Optional<ReplicaDirectory> find(ReplicaId replica) {
        return placesOf(replica).stream()
                .filter(place -> Files.exists(place.path()))
                .findFirst();
    }

    public List<ReplicaDirectory> replicas() throws IOException {
        List<ReplicaDirectory> all = new ArrayList<>();
        for (Path disk : directories.values()) {
            Directories.list(disk.resolve(REPLICAS)).forEach(path -> all.add(new ReplicaDirectory(disk, path)));
        }
        return all;
    }

    private static ReplicaDirectory at(Path disk, ReplicaId replica) {
        return new ReplicaDirectory(disk, disk.resolve(REPLICAS).resolve(replica.value()));
    }
}
