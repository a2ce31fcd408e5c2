package dev.holdfast.server.runtime.token;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.commands.event.RequestEvent.TokenRevoked;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TokenFingerprint;
import dev.holdfast.commands.value.TokenName;
import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.log.request.RequestLog;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.jboss.logging.Logger;

/**
 * Remembers the tokens that were revoked, so that a database restored from a backup does not bring one back. The server that revokes a token has a
 * copy at once, and the nodes a moment later.
 */
@Singleton
public record RevokedTokens(
        Sql sql, Transactions transactions, RequestLog log, LaunchSettings launch, RecoveryState recoveryState) {
    private static final Logger LOG = Logger.getLogger(RevokedTokens.class);
    private static final String FINGERPRINT = "left(hash, 16)";
    private static final String INSERT =
            "insert into revoked_tokens (hash, name, role, expires_at, logged) select hash, " + Tokens.NAME
                    + ", role, expires_at, ";

    /** A join token is all that a token can make while a recovery is pending, so those go with it. */
    private static final String REVOKE_AGAIN = """
            with revived as (
                select id, name from credentials where %1$s and %2$s = %3$s and hash not in (select hash from revoked_tokens)),
            gone as (
                delete from credentials where id in (select id from revived) or (role = 'join' and created_by in (
                    select case when id like 'admin:%%' then 'admin' else 'token:' || name end from revived))
                returning *)
            %4$s false from gone on conflict do nothing returning name""".formatted(Tokens.LIVE, FINGERPRINT, Sql.ANY_TEXT, INSERT);

    /** In the transaction that revokes it, and before its credential goes. */
    void add(TokenName name) {
        sql.update("delete from revoked_tokens where expires_at <= now()");
        sql.update(
                INSERT + "true from credentials where " + Tokens.LIVE + " and " + Tokens.NAME
                        + " = ? on conflict do nothing",
                name);
    }

    /** After that transaction. The revocation holds even if this fails. */
    synchronized void saveCopy() {
        try {
            DurableFile.write(
                    copy(), newest().stream().map(token -> token + "\n").collect(Collectors.joining()), "rw-------");
        } catch (IOException e) {
            LOG.warnf("%s cannot be written: %s", copy(), FileErrors.cause(e));
        }
    }

    /** For a server's start. */
    public void revokeFromCopy() {
        if (Files.exists(copy())) {
            // Any byte is a character of this charset, so a damaged line only matches no token.
            revokeAgain(Uncheck.get(() -> Files.readAllLines(copy(), ISO_8859_1)).stream()
                    .filter(line -> line.matches("\\p{XDigit}+"))
                    .map(TokenFingerprint::new)
                    .toList());
        }
    }

    /** What the nodes are to keep. */
    public List<TokenFingerprint> newest() {
        return sql.query(
                "select " + FINGERPRINT + " from revoked_tokens order by revoked_at desc, hash limit ?",
                row -> new TokenFingerprint(row.getString(1)),
                Tokens.MAX_TOKENS);
    }

    /** Revokes whichever of a copy's tokens the database takes for valid. */
    public void revokeAgain(List<TokenFingerprint> fingerprints) {
        sql.query(REVOKE_AGAIN, row -> row.getString(1), (Object)
                        fingerprints.stream().map(TokenFingerprint::value).toArray(String[]::new))
                .forEach(name -> LOG.warnf(
                        "The token %s is revoked: the database is older than its revocation, or that of its maker.",
                        name));
    }

    /** Puts those on the audit trail, unless a recovery holds the log. */
    public void logRevokedAgain() {
        if (!recoveryState.isHeld()) {
            transactions.executeInTransaction(() -> sql.query(
                            "update revoked_tokens set logged = true where not logged returning name, role",
                            row -> new TokenRevoked(
                                    new TokenName(row.getString(1)),
                                    row.getString(2),
                                    "A restored database had brought it back."))
                    .forEach(event -> log.append(Actor.HOLDFAST, event.name(), event)));
            log.wake();
        }
    }

    private Path copy() {
        return launch.dataDirectory().resolve("revoked-tokens");
    }
}
