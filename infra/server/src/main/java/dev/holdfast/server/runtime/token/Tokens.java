package dev.holdfast.server.runtime.token;

import static java.util.Objects.requireNonNull;

import dev.holdfast.api.http.IssuedToken;
import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.http.TokenInfo;
import dev.holdfast.commands.event.RequestEvent.TokenIssued;
import dev.holdfast.commands.event.RequestEvent.TokenRevoked;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TokenName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.log.request.RequestLog;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.tls.AuthorityStore;
import dev.holdfast.server.support.Redaction;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Issues, lists and revokes tokens. A change and its event are one transaction. */
@Singleton
public record Tokens(
        Sql sql,
        Transactions transactions,
        RequestLog log,
        RecoveryState recoveryState,
        AuthorityStore authority,
        RevokedTokens revoked) {
    static final int MAX_TOKENS = 10_000;

    /** Join tokens and the servers' own are named after their IDs. */
    static final String NAME = """
            (case when id like 'token:%' then name else split_part(id, ':', 1) || '-'
            || regexp_replace(lower(left(substr(id, strpos(id, ':') + 1), 8)), '[^0-9a-z]', '0', 'g') end collate "C")""";

    private static final Pattern RESERVED = Pattern.compile("(admin|join)-[0-9a-f]{8}");
    private static final String COLUMNS = NAME + ", role, created_at, created_by, expires_at";
    static final String LIVE = "role not in ('node', 'removed') and (expires_at is null or expires_at > now())";

    public IssuedToken issue(TokenName name, Role role, @Nullable Duration life, Actor by, @Nullable String note) {
        if (RESERVED.matcher(name.value()).matches()) {
            throw RefusalCode.INVALID_NAME.exception(
                    name + " has the form of a name that Holdfast gives.", "Choose another.");
        }
        if (Redaction.hasToken(name.value())) {
            throw RefusalCode.INVALID_NAME.exception(
                    "The name has the form of a token, and names are on the audit trail.", "Choose another.");
        }
        return store("token:" + name, name, role, life, by, note);
    }

    public JoinToken issueJoinToken(Duration life, Actor by, @Nullable String note) {
        String id = UUID.randomUUID().toString();
        IssuedToken issued =
                store("join:" + id, new TokenName("join-" + id.substring(0, 8)), Role.JOIN, life, by, note);
        return new JoinToken(issued.token(), requireNonNull(issued.expiresAt()));
    }

    /** By name. */
    public List<TokenInfo> list(String after, int limit) {
        return sql.query(
                "select " + COLUMNS + " from credentials where " + LIVE + " and " + NAME + " > ? order by 1 limit ?",
                Tokens::info,
                after,
                limit);
    }

    public TokenInfo revoke(TokenName name, Actor by, @Nullable String note) {
        TokenInfo ended = recording(() -> {
            revoked.add(name);
            TokenInfo token = sql.first(
                            "delete from credentials where " + LIVE + " and " + NAME + " = ? returning " + COLUMNS,
                            Tokens::info,
                            name)
                    .orElseThrow(() -> RefusalCode.TOKEN_NOT_FOUND.exception(
                            "There is no token " + name + ".",
                            "A token is revoked by its name, which 'holdfast token list' shows."));
            log.append(by, name, new TokenRevoked(name, token.role(), note));
            return token;
        });
        revoked.saveCopy();
        return ended;
    }

    private IssuedToken store(
            String id, TokenName name, Role role, @Nullable Duration life, Actor by, @Nullable String note) {
        String secret = Secrets.create();
        String token = authority.pin().map(pin -> pin.onto(secret)).orElse(secret);
        Instant expiry = life == null ? null : Instant.now().plus(life).truncatedTo(ChronoUnit.SECONDS);
        String spelled = TypeNames.spell(role);
        sql.update("delete from credentials where expires_at <= now()");
        if (sql.query("select count(*) from credentials where " + LIVE, row -> row.getInt(1))
                        .get(0)
                >= MAX_TOKENS) {
            throw RefusalCode.INVALID_VALUE.exception("There are " + MAX_TOKENS + " tokens already.", "Revoke one.");
        }
        return recording(() -> {
            if (sql.update(
                            "insert into credentials values (?, ?, ?, ?, cast(? as timestamptz), now(), ?) on conflict do nothing",
                            id,
                            Credentials.hashOf(secret),
                            spelled,
                            name,
                            expiry == null ? null : expiry.toString(),
                            by)
                    == 0) {
                throw RefusalCode.NAME_TAKEN.exception(
                        "There is a token " + name + " already.", "Choose another name, or revoke that one first.");
            }
            // A recovery needs join tokens, and a log that stays as it found it.
            if (!recoveryState.isHeld()) {
                log.append(by, name, new TokenIssued(name, spelled, expiry, note));
            }
            return new IssuedToken(name, spelled, expiry, token);
        });
    }

    private <T> T recording(Supplier<T> change) {
        T result = transactions.fetchInTransaction(change);
        log.wake();
        return result;
    }

    private static TokenInfo info(ResultSet row) throws SQLException {
        String by = row.getString(4);
        return new TokenInfo(
                new TokenName(row.getString(1)),
                row.getString(2),
                instant(row, 3),
                by == null ? null : new Actor(by),
                instant(row, 5));
    }

    private static @Nullable Instant instant(ResultSet row, int column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant().truncatedTo(ChronoUnit.SECONDS);
    }
}
