package dev.holdfast.server.runtime.token;

import dev.holdfast.commands.event.RequestEvent.TokenRevoked;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TokenFingerprint;
import dev.holdfast.commands.value.TokenName;
import dev.holdfast.server.log.request.RequestLog;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.util.List;
import org.jboss.logging.Logger;

/** Remembers the tokens that were revoked. The nodes keep a copy, so that a database restored from a backup does not bring one back. */
@Singleton
public record RevokedTokens(Sql sql, Transactions transactions, RequestLog log) {
    private static final Logger LOG = Logger.getLogger(RevokedTokens.class);
    private static final String FINGERPRINT = "left(hash, 16)";
    private static final String INSERT =
            "insert into revoked_tokens (hash, name, role, expires_at, logged) select hash, " + Tokens.NAME
                    + ", role, expires_at, ";

    /** In the transaction that revokes it, and before its credential goes. */
    void add(TokenName name) {
        sql.update("delete from revoked_tokens where expires_at <= now()");
        sql.update(
                INSERT + "true from credentials where " + Tokens.LIVE + " and " + Tokens.NAME
                        + " = ? on conflict do nothing",
                name);
    }

    /** What the nodes are to keep. */
    public List<TokenFingerprint> newest() {
        return sql.query(
                "select " + FINGERPRINT + " from revoked_tokens order by revoked_at desc, hash limit ?",
                row -> new TokenFingerprint(row.getString(1)),
                Tokens.MAX_TOKENS);
    }

    /** Revokes whichever of a node's list the database takes for valid. The log is held then, since it lacks what the node has seen. */
    public void revokeAgain(List<TokenFingerprint> fingerprints) {
        sql.query(
                        "with gone as (delete from credentials where " + Tokens.LIVE + " and " + FINGERPRINT + " = "
                                + Sql.ANY_TEXT + " and hash not in (select hash from revoked_tokens) returning *) "
                                + INSERT + "false from gone on conflict do nothing returning name",
                        row -> row.getString(1),
                        (Object) fingerprints.stream()
                                .map(TokenFingerprint::value)
                                .toArray(String[]::new))
                .forEach(name -> LOG.warnf(
                        "The database had the token %s, which was revoked since. It is revoked again.", name));
    }

    /** Puts those on the audit trail, once a recovery has released the log. */
    public void logRevokedAgain() {
        transactions.executeInTransaction(() -> sql.query(
                        "update revoked_tokens set logged = true where not logged returning name, role",
                        row -> new TokenRevoked(
                                new TokenName(row.getString(1)),
                                row.getString(2),
                                "Revoked after the backup that was restored."))
                .forEach(event -> log.append(Actor.HOLDFAST, event.name(), event)));
        log.wake();
    }
}
