package dev.holdfast.commands.order;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.value.Epoch;
import org.jspecify.annotations.Nullable;

/**
 * Where a replica is served. The export name holds the replica's ID and the epoch, so a reused address serves nothing.
 *
 * @param tls true if its server takes only TLS. A client never falls back from that.
 * @param export the name of any other export than the epoch's own
 * @param nodeId the node that serves it, which says what key a client uses. Release 0.3.0 names none.
 * @param recorded true if the replica's state record is served beside it. Release 0.3.0 keeps none.
 */
public record Endpoint(
        ReplicaId replicaId,
        String host,
        int port,
        @Nullable Boolean tls,
        @Nullable String export,
        @Nullable NodeId nodeId,
        @Nullable Boolean recorded) {
    public Endpoint(
            ReplicaId replicaId,
            String host,
            int port,
            @Nullable Boolean tls,
            @Nullable String export,
            @Nullable NodeId nodeId) {
        this(replicaId, host, port, tls, export, nodeId, null);
    }

    public Endpoint(ReplicaId replicaId, String host, int port) {
        this(replicaId, host, port, null, null, null);
    }

    public boolean needsTls() {
        return Boolean.TRUE.equals(tls);
    }

    public Endpoint named(String name) {
        return new Endpoint(replicaId, host, port, tls, name, nodeId, recorded);
    }

    public boolean hasStateRecord() {
        return Boolean.TRUE.equals(recorded);
    }

    public Endpoint withStateRecord() {
        return new Endpoint(replicaId, host, port, tls, export, nodeId, true);
    }

    public static String exportName(ReplicaId replica, Epoch epoch) {
        return replica + "-e" + epoch;
    }

    public static String stateExportName(ReplicaId replica, Epoch epoch) {
        return exportName(replica, epoch) + "-state";
    }

    /** See {@link Order.HashReplica}. */
    public static String reportExportName(ReplicaId replica, Epoch epoch) {
        return exportName(replica, epoch) + "-hashes";
    }

    /** See {@link Order.ExportSnapshots}. */
    public static String snapshotExportName(ReplicaId replica, Epoch epoch, SnapshotId snapshot) {
        return exportName(replica, epoch) + "-layer-" + snapshot;
    }
}
