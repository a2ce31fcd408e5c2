package chaos;

import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeState;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import system.harness.Cluster;

/** The volumes as last seen, so that one request a second serves every writer and fault. It is stale while the server is away. */
final class Lookout {
    private final Cluster cluster;
    private final Map<VolumeName, VolumeInfo> seen = new ConcurrentHashMap<>();

    Lookout(Cluster cluster) {
        this.cluster = cluster;
    }

    void refresh() {
        for (VolumeInfo volume : cluster.api().volumes()) {
            seen.merge(volume.name(), volume, (old, fresh) -> fresh.revision() < old.revision() ? old : fresh);
        }
    }

    /** The volume, if it has been seen to change since then. */
    Optional<VolumeInfo> since(VolumeInfo then) {
        return Optional.ofNullable(seen.get(then.name())).filter(now -> now.revision() > then.revision());
    }

    List<VolumeInfo> attached() {
        return seen.values().stream()
                .filter(volume -> volume.state() == VolumeState.ATTACHED)
                .sorted(Comparator.comparing(volume -> volume.name().value()))
                .toList();
    }

    /** Whether the attachment that the volume had then has since been detached or replaced. */
    boolean hasEnded(VolumeInfo then) {
        return since(then)
                .filter(now -> now.attachment() == null
                        || !now.attachment().id().equals(then.attachment().id()))
                .isPresent();
    }
}
