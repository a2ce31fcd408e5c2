package dev.holdfast.agent.replica;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.store.DiskCapacities;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lets a merge copy a whole layer only into space that no replica has been promised, and that no other merge has taken. */
final class MergeRoom {

    /** So small a part of the free space is within the disk's headroom, which is promised to nobody. */
    static final int SHARE_OF_FREE = 256;

    /** A disk that has promised more than it has can keep no promise. Its merges leave most of what is free to the clients. */
    private static final int PERCENT_IF_OVER_PROMISED = 25;

    private record Claim(Path disk, Size size) {}

    private final Disks disks;
    private final Map<ReplicaId, Claim> claims = new HashMap<>();

    MergeRoom(Disks disks) {
        this.disks = disks;
    }

    /** {@code receiving} is the one of the two layers that the copy is written to. */
    synchronized boolean claim(LayerChain chain, int lower, int receiving) throws IOException {
        claims.remove(chain.replica());
        Path disk = chain.directory().disk();
        Size spare = spareOn(disk);
        List<Path> pair = List.of(chain.file(lower), chain.file(lower + 1));
        List<Size> used = Qcow2.usage(pair);
        Size needed = used.get(receiving == lower ? 1 : 0);
        if (needed.exceeds(spare)) {
            needed = Qcow2.mergedSize(pair).minus(used.get(receiving - lower));
        }
        if (needed.exceeds(spare)) {
            return false;
        }
        claims.put(chain.replica(), new Claim(disk, needed));
        return true;
    }

    synchronized void release(ReplicaId replica) {
        claims.remove(replica);
    }

    private Size spareOn(Path disk) throws IOException {
        Size free = new Size(disk.toFile().getUsableSpace());
        Size unwritten = unwrittenOn(disk);
        Size offered = free.minus(DiskCapacities.leftForKubelet(disk));
        Size unpromised =
                unwritten.exceeds(free) ? offered.percent(PERCENT_IF_OVER_PROMISED) : offered.minus(unwritten);
        Size spare = new Size(Math.max(unpromised.bytes(), free.bytes() / SHARE_OF_FREE));
        return claims.values().stream()
                .filter(claim -> claim.disk().equals(disk))
                .map(Claim::size)
                .reduce(spare, Size::minus);
    }

    /** What the disk's replicas may yet write to their top layers. */
    private Size unwrittenOn(Path disk) throws IOException {
        Size sizes = Size.ZERO;
        List<Path> tops = new ArrayList<>();
        for (ReplicaDirectory replica : disks.replicas()) {
            ReplicaStamp stamp =
                    replica.disk().equals(disk) ? replica.legibleStamp().orElse(null) : null;
            if (stamp != null) {
                sizes = sizes.plus(stamp.largestSize());
                tops.add(replica.topLayer(stamp));
            }
        }
        return sizes.minus(DiskCapacities.usedBy(tops));
    }
}
