package dev.holdfast.commands.order;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.Epoch;

/** Where a replica is served. The export name holds the replica's ID and the epoch, so a reused address serves nothing. */
public record Endpoint(ReplicaId replicaId, String host, int port) {
    public static String exportName(ReplicaId replica, Epoch epoch) {
        return replica + "-e" + epoch;
    }
}
