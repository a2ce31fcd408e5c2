package dev.holdfast.server.http.volume;

import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.http.TransferKey;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.host.tls.Loopback;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.support.Sql;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** Who may have the key for NBD, to import or export. It opens every replica, so only an admin does, and only out of a network's sight. */
@Singleton
public record TransferKeys(Caller caller, CurrentVertxRequest current, Sql sql) {

    /** Refuses a transfer before it begins, if its client could not have the key that some member may ask for. */
    public void requireIfNeeded(ViewQueries views) {
        List<NodeId> encrypting = sql.query(
                "select node_id from nbd_tls_nodes, security where nbd_key is not null",
                row -> new NodeId(row.getString(1)));
        if (views.cluster().orElseThrow().state().members().stream()
                .anyMatch(member -> encrypting.contains(member.id()))) {
            requireEntitled();
        }
    }

    public Optional<TransferKey> key() {
        requireEntitled();
        return sql.first(
                "select nbd_key from security where nbd_key is not null",
                row -> new TransferKey(KeyProtocol.USER, row.getString(1)));
    }

    private void requireEntitled() {
        caller.require(Role.ADMIN, "The nodes encrypt NBD, so an import or an export needs their key, which");
        HttpServerRequest request = current.getCurrent().request();
        if (!request.isSSL() && !Loopback.is(request.remoteAddress().hostAddress())) {
            throw RefusalCode.FORBIDDEN.exception(
                    "The nodes encrypt NBD, and their key must not cross a network in the clear.",
                    "Use the server's https URL.");
        }
    }
}
