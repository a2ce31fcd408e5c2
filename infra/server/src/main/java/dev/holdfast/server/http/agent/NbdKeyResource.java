package dev.holdfast.server.http.agent;

import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The server's side of {@link KeyProtocol}. A node that has the key serves only by TLS, so the key is made only once
 * every node has a link that is safe for fetching it.
 */
@Path("/")
@Allowed(Role.NODE)
public final class NbdKeyResource {
    private static final int KEY_BYTES = 32;

    private final Caller caller;
    private final ViewReader views;
    private final Sql sql;

    NbdKeyResource(Caller caller, ViewReader views, Sql sql) {
        this.caller = caller;
        this.views = views;
        this.sql = sql;
    }

    @POST
    @Path(KeyProtocol.NBD_KEY)
    public KeyProtocol.Answer nbdKey(InputStream body) {
        KeyProtocol.Ask ask = Bodies.fromAgent(body, KeyProtocol.Ask.class);
        String held = ask.held();
        if (held != null && !KeyProtocol.isKey(held)) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The key is not 64 hexadecimal digits.", "Delete the node's nbd-tls/keys.psk.");
        }
        sql.update(
                ask.serves()
                        ? "insert into nbd_tls_nodes values (?) on conflict do nothing"
                        : "delete from nbd_tls_nodes where node_id = ?",
                caller.node().id());
        if (!ask.privateLink()) {
            sql.update(
                    "delete from nbd_capable_nodes where node_id = ?",
                    caller.node().id());
            return new KeyProtocol.Answer(null, "This agent has to reach the server by https first.");
        }
        Optional<String> stored = stored();
        if (stored.isPresent()) {
            return new KeyProtocol.Answer(stored.get(), null);
        }
        Optional<String> obstacle = held == null ? obstacle() : Optional.empty();
        if (obstacle.isPresent()) {
            return new KeyProtocol.Answer(null, obstacle.get());
        }
        sql.update(
                "update security set nbd_key = coalesce(nbd_key, ?)", held == null ? Secrets.create(KEY_BYTES) : held);
        return new KeyProtocol.Answer(stored().orElseThrow(), null);
    }

    private Optional<String> stored() {
        return sql.first("select nbd_key from security where nbd_key is not null", row -> row.getString(1));
    }

    private Optional<String> obstacle() {
        sql.update(
                "insert into nbd_capable_nodes values (?) on conflict do nothing",
                caller.node().id());
        List<NodeId> capable = sql.query("select node_id from nbd_capable_nodes", row -> new NodeId(row.getString(1)));
        List<NodeRef> members = views.read(Views::cluster).orElseThrow().state().members();
        String behind = views.read(Views::nodes).stream()
                .map(NodeView::node)
                .filter(node -> members.contains(node) && !capable.contains(node.id()))
                .map(node -> node.name().value())
                .collect(Collectors.joining(", "));
        return behind.isEmpty()
                ? Optional.empty()
                : Optional.of("These have to reach the server by https first: " + behind + ".");
    }
}
