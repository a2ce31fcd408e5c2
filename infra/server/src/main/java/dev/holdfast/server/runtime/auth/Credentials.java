package dev.holdfast.server.runtime.auth;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.TokenName;
import dev.holdfast.host.tls.Pin;
import dev.holdfast.server.support.CallBatcher;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The tokens that the server accepts, kept by their hashes. Every request waits for a fresh answer from the database, so a revocation holds at once on every server. */
@Singleton
public final class Credentials {
    private static final Logger LOG = Logger.getLogger(Credentials.class);

    private final Sql sql;
    private final CallBatcher<String, Map<String, List<TokenOwner>>> lookUps = new CallBatcher<>(this::lookUp);

    Credentials(Sql sql) {
        this.sql = sql;
    }

    /** Replaces this server's earlier token, so deleting {@code admin.token} and restarting revokes it. */
    public void setAdminToken(String serverId, String token) {
        if (sql.exists("select 1 from revoked_tokens where hash = ?", hashOf(token))) {
            LOG.warn("The token in admin.token has been revoked. For a new one, delete the file and restart.");
            return;
        }
        sql.update(
                "insert into credentials values (?, ?, 'admin', 'admin', null) on conflict (id) do update set hash = excluded.hash",
                "admin:" + serverId,
                hashOf(token));
    }

    /** A repeat is fine, but a join token cannot change the credential of a node that has joined. */
    public void addNode(NodeRef node, String credential) {
        sql.update(
                "insert into credentials values (?, ?, 'node', ?, null) on conflict do nothing",
                node.id(),
                hashOf(credential),
                node.name());
        // Not a shared look-up, which would be outside this transaction.
        String hash = hashOf(credential);
        if (choose(lookUp(List.of(hash)).getOrDefault(hash, List.of()), Role.NODE)
                .filter(owner -> owner.role() == Role.NODE
                        && owner.id().equals(node.id().value())
                        && owner.name().equals(node.name().value()))
                .isEmpty()) {
            throw RefusalCode.FORBIDDEN.exception(
                    node.id() + " has already joined, with another name or credential.",
                    "Start the agent on its own data directory.");
        }
    }

    /** Whether the node signs in with that credential. */
    public boolean isOf(NodeRef node, String credential) {
        return find(credential, Role.NODE)
                .filter(owner ->
                        owner.role() == Role.NODE && owner.id().equals(node.id().value()))
                .isPresent();
    }

    /** Shuts out whoever has the node's old credential. A recovery may have left the node without one. */
    public void replace(NodeRef node, String hash) {
        sql.update(
                "insert into credentials values (?, ?, 'node', ?, null) on conflict (id) do update set hash = excluded.hash, instance = null",
                node.id(),
                hash,
                node.name());
    }

    public void retire(NodeRef node) {
        sql.update("update credentials set role = 'removed' where id = ?", node.id());
    }

    /** Prefers a holder with the wanted role, so that the refusal of any other can say what the token is for. */
    public Optional<TokenOwner> find(String token, Role wanted) {
        String hash = hashOf(token);
        return choose(lookUps.get(hash).getOrDefault(hash, List.of()), wanted);
    }

    private Map<String, List<TokenOwner>> lookUp(List<String> hashes) {
        return sql
                .query(
                        "select hash, id, role, name, instance from credentials where hash = " + Sql.ANY_TEXT
                                + " and (expires_at is null or expires_at > now())",
                        row -> Map.entry(
                                row.getString(1),
                                owner(
                                        row.getString(2),
                                        Role.valueOf(row.getString(3).toUpperCase(Locale.ROOT)),
                                        row.getString(4),
                                        row.getString(5))),
                        (Object) hashes.stream().distinct().toArray(String[]::new))
                .stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }

    private static Optional<TokenOwner> choose(List<TokenOwner> owners, Role wanted) {
        return owners.stream()
                .filter(owner -> owner.role().includes(wanted))
                .findFirst()
                .or(() -> owners.stream().findFirst());
    }

    public static String hashOf(String token) {
        return Secrets.hash(Pin.secretOf(token));
    }

    private static TokenOwner owner(String id, Role role, String name, @Nullable String instance) {
        Actor actor = role == Role.NODE || role == Role.REMOVED
                ? Actor.of(new NodeName(name))
                : id.startsWith("admin:") ? Actor.ADMIN : Actor.of(new TokenName(name));
        return new TokenOwner(id, role, actor, name, instance);
    }
}
