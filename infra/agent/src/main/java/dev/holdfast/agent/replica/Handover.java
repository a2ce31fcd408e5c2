package dev.holdfast.agent.replica;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets go of replicas, so that another server can open them. Across a change of release the old replica server runs on
 * beside the new one, and each replica moves at its volume's next export, so a volume pauses once and only for itself.
 */
public final class Handover {
    static final String UNLINKED = "Its layer was deleted while it was served.";
    private static final Duration FLUSHING = Duration.ofMinutes(2);

    private final ReplicaServer server;
    private final Disks disks;
    private final Set<ReplicaId> closing = ConcurrentHashMap.newKeySet();

    public Handover(ReplicaServer server, Disks disks) {
        this.server = server;
        this.disks = disks;
    }

    /** Returns the volumes that an old server still serves. They are flushed now, so that their pauses have little left to flush. */
    public List<VolumeId> prepare() throws IOException {
        List<VolumeId> volumes = new ArrayList<>();
        for (ReplicaStamp stamp : stamps()) {
            Optional<NbdExports> old = server.retiringWith(stamp.replicaId());
            if (old.isPresent()) {
                volumes.add(stamp.volumeId());
                old.get().flushInPlace(stamp.replicaId());
            }
        }
        return volumes;
    }

    /** Closes what the old servers still hold, such as replicas that were dropped, and stops them. */
    public void finish() throws IOException {
        for (ReplicaStamp stamp : stamps()) {
            Optional<NbdExports> old = server.retiringWith(stamp.replicaId());
            try {
                if (old.isPresent()) {
                    close(old.get(), stamp.replicaId())
                            .ifPresent(trouble -> Log.info(stamp.replicaId() + " stays dirty: " + trouble));
                }
            } catch (SocketTimeoutException e) {
                Log.info(stamp.replicaId() + " stays dirty: its disk hangs.");
            }
        }
        server.stopRetiring();
    }

    /** Withdraws the export, flushes, clears the dirty mark if that was confirmed, and closes the file. Returns what kept it dirty. */
    Optional<String> close(NbdExports exports, ReplicaId replica) throws IOException {
        // A second closer could clear the mark of the export that follows the first.
        if (!closing.add(replica)) {
            throw new IOException(replica + " is being closed.");
        }
        try {
            return exports.isOpen(replica) ? flushAndClose(exports, replica) : Optional.empty();
        } finally {
            closing.remove(replica);
        }
    }

    private Optional<String> flushAndClose(NbdExports exports, ReplicaId replica) throws IOException {
        try {
            exports.flush(replica, Deadline.in(FLUSHING));
        } catch (Nbd.FlushFailedException e) {
            exports.closeReplica(replica);
            return Optional.of(Log.describe(e));
        }
        boolean unlinked = server.unlinked().contains(replica.value());
        List<ReplicaDirectory> places = disks.holding(replica);
        Optional<ReplicaStamp> stamp =
                places.size() == 1 && !unlinked ? places.get(0).legibleStamp() : Optional.empty();
        if (stamp.isPresent()) {
            places.get(0).restamp(stamp.get().flushed());
        }
        exports.closeReplica(replica);
        return unlinked ? Optional.of(UNLINKED) : Optional.empty();
    }

    private List<ReplicaStamp> stamps() throws IOException {
        List<ReplicaStamp> stamps = new ArrayList<>();
        for (ReplicaDirectory place : disks.replicas()) {
            place.legibleStamp().ifPresent(stamps::add);
        }
        return stamps;
    }
}
