package dev.holdfast.server.runtime.processor;

import static java.util.Objects.requireNonNull;

import dev.holdfast.server.log.LogEnd;
import dev.holdfast.server.support.Sql;
import java.time.Instant;
import javax.sql.DataSource;
import org.axonframework.common.DateTimeUtils;
import org.axonframework.common.jdbc.DataSourceConnectionProvider;
import org.axonframework.eventhandling.TrackingToken;
import org.axonframework.eventhandling.tokenstore.UnableToClaimTokenException;
import org.axonframework.eventhandling.tokenstore.jdbc.JdbcTokenStore;
import org.axonframework.eventhandling.tokenstore.jdbc.TokenSchema;
import org.axonframework.serialization.SerializedObject;
import org.axonframework.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Axon's token store takes a lost claim back without a word, if it is free again. A server that was frozen would then
 * commit events that another has long since handled, and move the token backwards. Here its batch fails instead, and
 * the processor starts afresh from the stored token.
 *
 * <p>A batch fails too if the log has lost events that it may have taken from memory.
 */
final class FencedTokenStore extends JdbcTokenStore {
    private final Sql sql;
    private final String owner;
    private final LogEnd end;

    FencedTokenStore(DataSource database, Serializer serializer, Sql sql, String owner, LogEnd end) {
        super(JdbcTokenStore.builder()
                .connectionProvider(new DataSourceConnectionProvider(database))
                .serializer(serializer)
                .schema(TokenSchema.builder()
                        .setTokenTable("processor_tokens")
                        .setProcessorNameColumn("processor")
                        .setSegmentColumn("segment")
                        .setTokenColumn("token")
                        .setTokenTypeColumn("token_type")
                        .setTimestampColumn("claimed_at")
                        .setOwnerColumn("owner")
                        .build())
                .nodeId(owner));
        this.sql = sql;
        this.owner = owner;
        this.end = end;
    }

    @Override
    public void storeToken(@Nullable TrackingToken token, String processor, int segment) {
        SerializedObject<byte[]> stored = serializer().serialize(requireNonNull(token), byte[].class);
        LogEnd.Link check = end.lastSeen();
        int changed = sql.update(
                "update processor_tokens set token = ?, token_type = ?, claimed_at = ? where processor = ? and segment = ? and owner = ? and "
                        + LogEnd.IN_LOG,
                stored.getData(),
                stored.getType().getName(),
                DateTimeUtils.formatInstant(Instant.now()),
                processor,
                segment,
                owner,
                check.position(),
                check.hash());
        if (changed == 0) {
            throw lost(processor);
        }
    }

    @Override
    public void extendClaim(String processor, int segment) {
        if (sql.update(
                        "update processor_tokens set claimed_at = ? where processor = ? and segment = ? and owner = ?",
                        DateTimeUtils.formatInstant(Instant.now()),
                        processor,
                        segment,
                        owner)
                == 0) {
            throw lost(processor);
        }
    }

    private static UnableToClaimTokenException lost(String processor) {
        return new UnableToClaimTokenException(
                "Another server has taken over the processor '" + processor + "', or the log has lost its end.");
    }
}
