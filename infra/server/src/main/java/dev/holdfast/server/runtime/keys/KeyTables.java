package dev.holdfast.server.runtime.keys;

import dev.holdfast.api.agent.KeyProtocol.Phase;
import dev.holdfast.api.agent.KeyProtocol.Stage;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The secrets for NBD and their holders, in the database. */
@Singleton
record KeyTables(Sql sql) {

    KeySnapshot read(List<NodeRef> members) {
        // Other nodes learn the incarnation, so it is no more than a part of a hash of the credential's hash.
        return new KeySnapshot(secrets(), sql.query("""
                select member, left(encode(sha256(convert_to(hash, 'UTF8')), 'hex'), 16), document, coalesce(since, now())
                from unnest(?::text[]) member
                left join credentials on credentials.id = member
                left join key_holders on node_id = member
                order by member""", KeyTables::member, (Object)
                members.stream().map(node -> node.id().value()).toArray(String[]::new)));
    }

    /** Returns false, and changes nothing, if another request or server was first. */
    boolean replace(KeySecrets before, KeySecrets after) {
        Instant finished = after.finishedAt();
        return sql.update(
                        """
                        update security set nbd_generation = ?, nbd_previous = ?, nbd_phase = ?,
                            nbd_key = ?, nbd_secret = ?, nbd_previous_secret = ?, nbd_finished_at = cast(? as timestamptz)
                        where nbd_generation = ? and nbd_phase = ? and (nbd_key is null) = ?""",
                        after.stage().generation(),
                        after.stage().previous(),
                        after.stage().phase().name(),
                        after.shared(),
                        after.current(),
                        after.previous(),
                        finished == null ? null : finished.toString(),
                        before.stage().generation(),
                        before.stage().phase().name(),
                        before.shared() == null)
                > 0;
    }

    void store(NodeId node, KeyHolder holder, Instant since) {
        sql.update("""
                insert into key_holders values (?, ?, cast(? as timestamptz))
                on conflict (node_id) do update set document = excluded.document, since = excluded.since""", node, Json.text(holder), since.toString());
    }

    private KeySecrets secrets() {
        return sql.first(
                        "select nbd_generation, nbd_previous, nbd_phase, nbd_key, nbd_secret, nbd_previous_secret, nbd_finished_at from security",
                        row -> new KeySecrets(
                                new Stage(row.getLong(1), row.getLong(2), Phase.valueOf(row.getString(3))),
                                row.getString(4),
                                row.getString(5),
                                row.getString(6),
                                Optional.ofNullable(row.getTimestamp(7))
                                        .map(Timestamp::toInstant)
                                        .orElse(null)))
                .orElseThrow();
    }

    private static KeySnapshot.Member member(ResultSet row) throws SQLException {
        String document = row.getString(3);
        return new KeySnapshot.Member(
                new NodeId(row.getString(1)),
                row.getString(2),
                document == null ? null : Json.read(document, KeyHolder.class),
                row.getTimestamp(4).toInstant());
    }
}
