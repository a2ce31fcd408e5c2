package dev.holdfast.server.runtime.cluster;

import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.log.request.RequestLog;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;

/**
 * Records the times in which no server was at work. Every server renews one row each second, and whichever finds it stale
 * records the gap in the transaction that renews it. So an outage has one event, however it began and however many servers return.
 */
@Singleton
public final class OutageRecorder {
    /** Anything shorter may be a busy machine. */
    private static final Duration SHORTEST = Duration.ofSeconds(5);

    /** It waits for no flush. A renewal that a crash loses only makes the outage begin a moment earlier. */
    private static final String UNFLUSHED = "select set_config('synchronous_commit', 'off', true)";

    private static final String RENEW =
            "update control_plane set seen_at = greatest(seen_at, now()) where seen_at > now() - ? * interval '1 ms' returning 1";

    private final Sql sql;
    private final Transactions transactions;
    private final RequestLog log;
    private final RecoveryState recoveryState;
    private final Peers peers;
    private volatile boolean starting = true;

    OutageRecorder(Sql sql, Transactions transactions, RequestLog log, RecoveryState recoveryState, Peers peers) {
        this.sql = sql;
        this.transactions = transactions;
        this.log = log;
        this.recoveryState = recoveryState;
        this.peers = peers;
    }

    /** A log that is held records nothing, so the outage lasts until its recovery. */
    public void tick() {
        if (recoveryState.isHeld()) {
            return;
        }
        Duration shortest = starting && peers.isAlone() ? Duration.ZERO : SHORTEST;
        if (sql.queryAfter(UNFLUSHED, RENEW, row -> true, shortest.toMillis()).isEmpty()) {
            transactions.executeInTransaction(() -> record(shortest));
            log.wake();
        }
        starting = false;
    }

    /** Another server may have got here first. A new database has no row yet, and no outage. */
    private void record(Duration shortest) {
        sql.first(
                        "select seen_at, now() from control_plane for update",
                        row -> new ControlPlaneOutage(timeIn(row, 1), timeIn(row, 2)))
                .filter(gap -> gap.from().plus(shortest).isBefore(gap.until()))
                .ifPresent(outage -> log.append(Actor.HOLDFAST, null, outage));
        sql.update(
                "insert into control_plane values (true, now()) on conflict (only_row) do update set seen_at = now()");
    }

    private static Instant timeIn(ResultSet row, int column) throws SQLException {
        return Instant.ofEpochMilli(row.getTimestamp(column).getTime());
    }
}
