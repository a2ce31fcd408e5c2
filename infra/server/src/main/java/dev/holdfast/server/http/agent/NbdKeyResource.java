package dev.holdfast.server.http.agent;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.upgrade.Upgrade;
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
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The server's side of {@link KeyProtocol}. A node that has the key serves only by TLS, so the key is made only once
 * every node could use it, and no rollback can bring back one that could not.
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
                Boolean.TRUE.equals(ask.serves())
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
        Optional<String> obstacle = held == null ? obstacle(ask) : Optional.empty();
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

    private Optional<String> obstacle(KeyProtocol.Ask ask) {
        NodeId asker = caller.node().id();

        sql.update(
                "insert into nbd_capable_nodes values (?, ?) on conflict (node_id) do update set version = excluded.version",
                asker,
                ask.version());
        List<Map.Entry<String, String>> capable = sql.query(
                "select node_id, version from nbd_capable_nodes", row -> Map.entry(row.getString(1), row.getString(2)));
        return views.read(now -> {
            ClusterState cluster = now.cluster().orElseThrow().state();
            if (cluster.upgrades().stream().anyMatch(Upgrade::open)) {
                return Optional.of("The upgrade has to be finalised first.");
            }
            String behind = now.nodes().stream()
                    .filter(node -> cluster.members().contains(node.node())
                            && !node.node().id().equals(asker))
                    .filter(node -> !capable.contains(Map.entry(
                            node.node().id().value(), node.description().version())))
                    .map(node -> node.node().name().value())
                    .collect(Collectors.joining(", "));
            return behind.isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                            "These have to run 0.3.0 or later, and reach the server by https, first: " + behind + ".");
        });
    }
}
