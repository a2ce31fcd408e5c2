package dev.holdfast.engine.nbd;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import org.jspecify.annotations.Nullable;

/** An export of a replica. With a {@code keyFile}, it is reached by TLS, with the key that the file has at that moment. {@code stateExport} has its state record. */
public record Peer(
        ReplicaId replicaId,
        String host,
        int port,
        String export,
        @Nullable String keyFile,
        @Nullable String stateExport) {
    public Fault unreachable(String why) {
        return new Fault(replicaId, Fault.Cause.UNREACHABLE, "%s at %s port %d: %s".formatted(export, host, port, why));
    }
}
