package dev.holdfast.agent.replica;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Readies a replica server to be stopped: each replica whose flush is confirmed loses its dirty mark, and gets a new baseline. */
public final class ReplicaShutdown {
    private static final Duration FLUSHING = Duration.ofSeconds(20);

    private ReplicaShutdown() {}

    public static void flushAll(ReplicaServer server, Disks disks) throws IOException {

        Deadline deadline = Deadline.in(FLUSHING);
        Set<String> unlinked = server.unlinked();
        for (ReplicaDirectory replica : disks.replicas()) {
            if (!deadline.passed() && !unlinked.contains(replica.name())) {
                flush(server, replica, deadline);
            }
        }
    }

    private static void flush(ReplicaServer server, ReplicaDirectory replica, Deadline deadline) {
        try {
            Optional<ReplicaStamp> dirty = replica.stamp().filter(stamp -> stamp.dirtyFor() != null);
            NbdExports exports = dirty.isEmpty()
                    ? null
                    : server.holding(dirty.get().replicaId()).orElse(null);
            // One that is dirty and not open lost its writes with an earlier server, and keeps its mark.
            if (exports != null && exports.isOpen(dirty.get().replicaId())) {
                exports.flush(dirty.get().replicaId(), deadline);
                replica.restamp(dirty.get().flushed());
                ReplicaBaseline.closing(ReplicaBaseline.of(replica).serial(), replica, dirty.get())
                        .write(replica);
            }
        } catch (IOException | UnusableException e) {
            Log.info(replica.path() + " stays dirty: " + Log.describe(e));
        }
    }
}
