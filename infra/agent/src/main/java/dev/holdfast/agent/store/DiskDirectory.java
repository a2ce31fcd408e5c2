package dev.holdfast.agent.store;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a disk belongs. It is there only while its stamp is, since an unmounted disk leaves an empty directory. */
public record DiskDirectory(
        Path path, Stamp stamp, @Nullable Size capacity) {
    static final String STAMP = "disk.json";
    static final String REPLICAS = "replicas";
    static final String SCRATCH = "tmp";

    public record Stamp(ClusterId clusterId, NodeId nodeId, DiskId diskId) {}

    static Optional<Stamp> stampAt(Path path) throws IOException {
        return StateFile.read(path.resolve(STAMP), Stamp.class);
    }

    public DiskId id() {
        return stamp.diskId();
    }

    public boolean isPresent() {
        try {
            return stampAt(path).filter(stamp::equals).isPresent();
        } catch (IOException | UnusableException e) {
            return false;
        }
    }

    /** Why it takes no writes, if it does not. */
    public Optional<String> fault() {
        return Directories.whyUnwritable(path, path.resolve(STAMP));
    }

    /** Every entry among its replicas, whatever it is. */
    public List<ReplicaDirectory> entries() throws IOException {
        return Directories.list(path.resolve(REPLICAS)).stream()
                .map(entry -> new ReplicaDirectory(path, entry))
                .toList();
    }

    public ReplicaDirectory placeOf(ReplicaId replica) {
        return new ReplicaDirectory(path, path.resolve(REPLICAS).resolve(replica.value()));
    }

    /** Clears away the replicas that were half made or half deleted when the last agent ended, and mends damaged stamps. */
    void prepare() throws IOException {
        Directories.create(path.resolve(REPLICAS));
        Directories.create(path.resolve(SCRATCH));
        for (Path leftover : Directories.list(path.resolve(SCRATCH))) {
            Directories.remove(leftover);
        }
        SpaceReserve.of(path).open();
        SpaceReserve.of(path).replenishMergeRoom();
        StateFile.mend(path.resolve(STAMP));
        for (ReplicaDirectory replica : entries()) {
            if (replica.legibleStamp()
                    .filter(own -> own.clusterId().equals(stamp.clusterId()))
                    .isPresent()) {
                StateFile.mendAll(replica.path());
            }
        }
    }
}
