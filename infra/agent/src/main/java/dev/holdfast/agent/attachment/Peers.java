package dev.holdfast.agent.attachment;

import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.engine.nbd.Peer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Replicas' exports, as the engine is told of them. */
final class Peers {
    private Peers() {}

    static List<Peer> of(List<Endpoint> endpoints, Epoch epoch) throws IOException {
        List<Peer> peers = new ArrayList<>();
        for (Endpoint at : endpoints) {
            peers.add(new Peer(
                    at.replicaId(),
                    at.host(),
                    at.port(),
                    Objects.requireNonNullElse(at.export(), Endpoint.exportName(at.replicaId(), epoch)),
                    at.needsTls() ? NbdTls.keyFileFor(at).toString() : null,
                    at.hasStateRecord() ? Endpoint.stateExportName(at.replicaId(), epoch) : null));
        }
        return peers;
    }
}
