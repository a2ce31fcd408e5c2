package dev.holdfast.server.http.volume;

import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.http.TransferKey;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.host.tls.Loopback;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.keys.NbdKeys;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.util.Optional;

/**
 * Who may have the key for an import or an export. None crosses a network in the clear. While the nodes share the key of release 0.3.0,
 * a transfer has none of its own. That key opens every replica, so only an admin gets it.
 */
@Singleton
public record TransferKeys(Caller caller, CurrentVertxRequest current, NbdKeys keys) {

    /** Refuses a transfer before it begins, if its client could not have the key that some member may ask for. */
    public void requireIfNeeded() {
        if (keys.inUse()) {
            requirePrivateLink();
            keys.sharedKey().ifPresent(unused -> requireAdmin());
        }
    }

    public Optional<TransferKey> key(OperationId operation, Endpoint at) {
        requirePrivateLink();
        Optional<String> key = Optional.ofNullable(at.nodeId()).flatMap(node -> keys.transferKey(node, operation));
        if (key.isEmpty()) {
            key = keys.sharedKey();
            key.ifPresent(unused -> requireAdmin());
        }
        return key.map(hex -> new TransferKey(KeyProtocol.USER, hex));
    }

    private void requireAdmin() {
        caller.require(
                Role.ADMIN,
                "The nodes still encrypt NBD with one shared key, so an import or an export needs that key, which");
    }

    private void requirePrivateLink() {
        HttpServerRequest request = current.getCurrent().request();
        if (!request.isSSL() && !Loopback.is(request.remoteAddress().hostAddress())) {
            throw RefusalCode.FORBIDDEN.exception(
                    "The nodes encrypt NBD, and a key must not cross a network in the clear.",
                    "Use the server's https URL.");
        }
    }
}
