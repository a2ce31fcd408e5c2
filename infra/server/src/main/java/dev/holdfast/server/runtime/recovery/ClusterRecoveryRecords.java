package dev.holdfast.server.runtime.recovery;

import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.recovery.ClusterOutline;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TokenFingerprint;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.recovery.HistoryState;
import dev.holdfast.server.runtime.token.RevokedTokens;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The cluster's recovery record, for the nodes that may lack the latest. It names every node, so sending it with each volume's would cost their square. */
@Singleton
public final class ClusterRecoveryRecords {
    private static final long NOWHERE = -1;
    private static final int ATTEMPTS = 10;

    record Marked<T>(T value, long position) {}

    private final Sql sql;
    private final RevokedTokens revokedTokens;
    private long searchedUpTo = NOWHERE;
    private long lastChange;

    ClusterRecoveryRecords(Sql sql, RevokedTokens revokedTokens) {
        this.revokedTokens = revokedTokens;
        this.sql = sql;
    }

    /** For a node that has its records up to {@code after}, from views that have {@code reached} a later position. */
    public Optional<ClusterRecoveryRecord> since(long after, long reached, Views now, int generation) {
        return lastChange(reached) > after ? Optional.of(read(now, generation)) : Optional.empty();
    }

    /** At or after the last event up to there that can have changed it. */
    private synchronized long lastChange(long reached) {
        if (searchedUpTo == NOWHERE) {
            lastChange = reached;
        } else if (searchedUpTo < reached) {
            lastChange = sql.query("""
                            select coalesce(max(position), ?) from events where position > ? and position <= ?
                            and (aggregate_type in ('cluster', 'node') or type = 'token.revoked')
                    and type not like 'node.space-%' and type not like 'node.slot-%'""", row -> row.getLong(1), lastChange, searchedUpTo, reached)
                    .get(0);
        }
        searchedUpTo = Math.max(searchedUpTo, reached);
        return lastChange;
    }

    private ClusterRecoveryRecord read(Views now, int generation) {
        Marked<ClusterOutline> found = steady(() -> outline(now), now::position, this::lastChange);
        EventId id = sql.query(
                        "select id from events where position = ?",
                        row -> new EventId(row.getString(1)),
                        found.position())
                .get(0);
        List<TokenFingerprint> revoked = revokedTokens.newest();
        return new ClusterRecoveryRecord(
                new RecordPosition(generation, found.position(), id),
                found.value(),
                revoked.isEmpty() ? null : revoked);
    }

    /** The value as it was at that very position. A node takes no second record with the same mark, so an older one would stay. */
    static <T> Marked<T> steady(Supplier<T> read, LongSupplier position, LongUnaryOperator lastChange) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            long before = position.getAsLong();
            Marked<T> found = new Marked<>(read.get(), position.getAsLong());
            if (lastChange.applyAsLong(found.position()) <= before) {
                return found;
            }
        }
        throw RefusalCode.UNAVAILABLE.exception("The cluster's recovery record keeps changing.", "Ask again.");
    }

    private static ClusterOutline outline(Views now) {
        ClusterSummary cluster = now.cluster().orElseThrow();
        return HistoryState.outline(
                cluster.settings(),
                cluster.state(),
                now.nodes().stream()
                        .collect(Collectors.toMap(node -> node.node().id(), NodeView::standing)));
    }
}
