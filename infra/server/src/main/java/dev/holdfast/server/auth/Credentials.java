package dev.holdfast.server.auth;

import dev.holdfast.api.http.JoinToken;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeRef;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/** The tokens that the server accepts, kept by their hashes. */
@Singleton
public final class Credentials {

    /** Whose a token is. A node's {@code id} is its node ID. */
    record Holder(String id, Role role, String name) {}

    private final Sql sql;

    Credentials(Sql sql) {
        this.sql = sql;
    }

    /** Replaces this server's earlier token, so deleting {@code admin.token} and restarting revokes it. */
    public void setAdminToken(String serverId, String token) {
        sql.update(
                "insert into credentials values (?, ?, 'admin', 'admin', null) on conflict (id) do update set hash = excluded.hash",
                "admin:" + serverId,
                Secrets.hash(token));
    }

    public JoinToken createJoinToken(Duration life) {
        JoinToken join =
                new JoinToken(Secrets.create(), Instant.now().plus(life).truncatedTo(ChronoUnit.SECONDS));
        sql.update("delete from credentials where expires_at < now()");
        sql.update(
                "insert into credentials values (?, ?, 'join', 'join', ?)",
                "join:" + UUID.randomUUID(),
                Secrets.hash(join.token()),
                join.expiresAt().atOffset(ZoneOffset.UTC));
        return join;
    }

    /** A repeat is fine, but a join token cannot change the credential of a node that has joined. */
    public void addNode(NodeRef node, String credential) {
        sql.update(
                "insert into credentials values (?, ?, 'node', ?, null) on conflict do nothing",
                node.id(),
                Secrets.hash(credential),
                node.name());
        if (!find(credential, Role.NODE)
                .equals(Optional.of(
                        new Holder(node.id().value(), Role.NODE, node.name().value())))) {
            throw RefusalCode.FORBIDDEN
                    .because(
                            node.id() + " has already joined, with another name or credential.",
                            "Start the agent on its own data directory.")
                    .exception();
        }
    }

    public void retire(NodeRef node) {
        sql.update("update credentials set role = 'removed' where id = ?", node.id());
    }

    /** Prefers a holder with the wanted role, so that the refusal of any other can say what the token is for. */
    Optional<Holder> find(String token, Role wanted) {
        return sql
                .query(
                        "select id, role, name from credentials where hash = ? and (expires_at is null or expires_at > now()) order by role = ? desc",
                        row -> new Holder(
                                row.getString(1),
                                Role.valueOf(row.getString(2).toUpperCase(Locale.ROOT)),
                                row.getString(3)),
                        Secrets.hash(token),
                        TypeNames.spell(wanted))
                .stream()
                .findFirst();
    }
}
