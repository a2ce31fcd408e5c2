package dev.holdfast.server.http.operation;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;

/** Which operation each {@code Idempotency-Key} led to. A key is stored in the transaction of its command, so both are kept or neither. */
@Singleton
public record IdempotencyKeys(Sql sql) {
    private static final ObjectMapper CANONICAL = Json.MAPPER
            .copy()
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .setDefaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS));

    /** A caller's key, and a hash of the request that it came with. */
    record Key(Actor actor, String key, String requestHash) {}

    /** Neither the order of labels changes it, nor an optional field that a later release adds. */
    static String fingerprint(List<?> request) {
        return Uncheck.get(() -> Secrets.hash(CANONICAL.writeValueAsString(request)));
    }

    public void forgetOld() {
        sql.update("delete from idempotency_keys where created_at < now() - interval '7 days'");
    }

    Optional<OperationId> find(Key key) {
        return sql.first(
                "select request_hash, operation_id from idempotency_keys where actor = ? and key = ?",
                row -> {
                    if (!row.getString(1).equals(key.requestHash())) {
                        throw RefusalCode.IDEMPOTENCY_KEY_REUSED.exception(
                                "The Idempotency-Key " + Refusal.quote(key.key())
                                        + " was used for a different request.",
                                "Use a new key for each new request.");
                    }
                    return new OperationId(row.getString(2));
                },
                key.actor(),
                key.key());
    }

    /** In an append batch, so a concurrent twin comes afterwards, and gets the first's operation. */
    OperationId once(Key key, Supplier<OperationId> action) {
        return find(key).orElseGet(() -> {
            OperationId operation = action.get();
            sql.update(
                    "insert into idempotency_keys (actor, key, request_hash, operation_id) values (?, ?, ?, ?)",
                    key.actor(),
                    key.key(),
                    key.requestHash(),
                    operation);
            return operation;
        });
    }
}
