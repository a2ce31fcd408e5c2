package dev.holdfast.server.runtime.token;

import dev.holdfast.api.http.ConsolePass;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * Short-lived stand-ins for a token, so that a link or a browser never holds the token itself. A ticket buys one session, and a
 * session does what its token does for as long as both last. The database has only the hash of a ticket or a session, and the token
 * encrypted under it, so neither can be read from it.
 */
@Singleton
public record Sessions(Sql sql) {
    static final String SESSIONS_PATH = "/v1/console/sessions";

    private static final String TICKET = "ticket-";
    private static final String SESSION = "session-";
    private static final Duration TICKET_LIFE = Duration.ofMinutes(2);
    private static final Duration SESSION_LIFE = Duration.ofHours(12);
    private static final int MAX_PER_ACTOR = 200;

    /** The token that a request's bearer stands for. What is no session, and no ticket for this path, stands for itself. */
    public String tokenBehind(String bearer, String path) {
        boolean counts = bearer.startsWith(SESSION) || (bearer.startsWith(TICKET) && path.equals(SESSIONS_PATH));
        return counts
                ? open("select sealed from console_passes where hash = ? and expires_at > now()", bearer)
                        .orElse(bearer)
                : bearer;
    }

    public ConsolePass ticketFor(String bearer, Actor actor) {
        refuseSession(bearer);
        return issue(TICKET, TICKET_LIFE, bearer, actor);
    }

    public ConsolePass sessionFor(String bearer, Actor actor) {
        refuseSession(bearer);
        String token = bearer.startsWith(TICKET)
                ? open("delete from console_passes where hash = ? and expires_at > now() returning sealed", bearer)
                        .orElseThrow(() -> RefusalCode.UNAUTHENTICATED.exception(
                                "The link has been used.", "Get another with 'holdfast console'."))
                : bearer;
        return issue(SESSION, SESSION_LIFE, token, actor);
    }

    /** Whether there was such a session. */
    public boolean end(String bearer) {
        return sql.update("delete from console_passes where hash = ?", Secrets.hash(bearer)) > 0;
    }

    /** It could otherwise renew itself for ever. */
    private static void refuseSession(String bearer) {
        if (bearer.startsWith(SESSION)) {
            throw RefusalCode.FORBIDDEN.exception("A console session cannot start another.", "Use a token.");
        }
    }

    private Optional<String> open(String query, String secret) {
        return sql.first(query, row -> TokenCipher.open(row.getString(1), secret), Secrets.hash(secret));
    }

    private ConsolePass issue(String prefix, Duration life, String token, Actor actor) {
        String secret = prefix + Secrets.create();
        sql.update("""
            delete from console_passes where expires_at < now() or hash in
                (select hash from console_passes where actor = ? order by expires_at desc offset ?)""", actor, MAX_PER_ACTOR - 1);
        Instant end = sql.query(
                        "insert into console_passes values (?, ?, ?, now() + make_interval(secs => ?)) returning expires_at",
                        row -> row.getTimestamp(1).toInstant(),
                        Secrets.hash(secret),
                        actor,
                        TokenCipher.close(token, secret),
                        life.toSeconds())
                .get(0);
        return new ConsolePass(secret, end.truncatedTo(ChronoUnit.SECONDS));
    }
}
