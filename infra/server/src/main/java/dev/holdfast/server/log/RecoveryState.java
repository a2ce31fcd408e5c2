package dev.holdfast.server.log;

import static java.util.Objects.requireNonNull;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.RecoveryEvent.ClusterRecovered;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Whether the log is the one that the rest of the world has seen, and its generation.
 *
 * <p>Once anything shows that the log has lost its end, it is held: no change is accepted, no saga takes a step, no order
 * goes out and nothing is published. That is stored, and only a recovery ends it.
 */
@Singleton
public final class RecoveryState {
    private static final Logger LOG = Logger.getLogger(RecoveryState.class);

    /** Why the log is held, and the highest generation that this server had seen. */
    public record Hold(String reason, int generation) {}

    /** The last recovery, and where it is in the log. */
    public record Latest(ClusterRecovered event, AgentProtocol.LogMark mark, OperationId operation) {}

    private final Sql sql;
    private volatile @Nullable Hold hold;
    private volatile @Nullable Latest latest;
    private volatile @Nullable ClusterId cluster;
    private volatile @Nullable Thread recovering;

    RecoveryState(Sql sql) {
        this.sql = sql;
    }

    /** Takes over a hold that another server has set or lifted. */
    public synchronized void refresh() {
        if (recovering == null) {
            load();
        }
    }

    /** The hold is read first and set last, so that it is never seen to end without the recovery that ended it. */
    public synchronized void load() {
        Optional<Hold> stored = sql.first(
                "select reason, generation from recovery_hold", row -> new Hold(row.getString(1), row.getInt(2)));
        latest = sql.first(
                        "select " + EventRows.COLUMNS
                                + " from events where aggregate_id = 'cluster' and type = 'cluster.recovered' order by sequence desc limit 1",
                        row -> EventRows.read(row).decode())
                .map(logged -> new Latest(
                        (ClusterRecovered) logged.event(),
                        new AgentProtocol.LogMark(
                                logged.position(), logged.recorded().id()),
                        requireNonNull(logged.recorded().origin().operationId())))
                .orElse(null);
        hold = stored.orElse(null);
    }

    /**
     * For a loss that was seen in that generation. A recovery into a later one has settled it, even if this server has yet to hear of
     * that. Call it outside a transaction, whose rollback would lose it.
     */
    public synchronized void hold(String reason, int generation) {
        Hold before = hold;
        if (before != null && before.generation() >= generation) {
            return;
        }
        Hold next = new Hold(before == null ? reason : before.reason(), generation);
        // The first statement waits for a recovery that is committing, so that the second sees its event.
        List<Hold> stored = sql.queryAfter(
                "select 1 from recovery_hold for update", """
                insert into recovery_hold select true, ?, ? where not exists (
                    select from events where aggregate_id = 'cluster' and case when type = 'cluster.recovered'
                    then (convert_from(payload, 'UTF8')::jsonb ->> 'generation')::int > ? end)
                on conflict (only_row) do update set generation = excluded.generation returning 1""", row -> next, next.reason(), generation, generation);
        if (!stored.isEmpty()) {
            hold = next;
            LOG.warnf("%s Nothing is changed or ordered until 'holdfast recover' has been confirmed.", reason);
        }
    }

    public boolean isHeld() {
        return hold != null;
    }

    /** Counts from 1, and rises with each recovery. */
    public int generation() {
        return latest().map(last -> last.event().generation()).orElse(1);
    }

    /** Empty while the log has no event. */
    public Optional<ClusterId> cluster() {
        if (cluster == null) {
            cluster = sql.first(
                            "select payload from events where aggregate_id = 'cluster' and sequence = 0",
                            row -> Json.read(row.getBytes(1), ClusterFounded.class)
                                    .clusterId())
                    .orElse(null);
        }
        return Optional.ofNullable(cluster);
    }

    /** The view of open orders may lag, and must not hand out what a recovery has cancelled. */
    public boolean mayOrder(long position) {
        return !isHeld()
                && position > latest().map(last -> last.event().position()).orElse(0L);
    }

    /** Why this thread may not send a command now. */
    public Optional<Refusal> objection() {
        return Thread.currentThread().equals(recovering)
                ? Optional.empty()
                : held().map(held -> pending(held.reason()));
    }

    /** A recovery ends every operation that ran before it. Only those that it starts itself have steps to take. */
    public boolean sagasRest() {
        return isHeld() && recovering == null;
    }

    public static Refusal pending(String reason) {
        return RefusalCode.RECOVERY_PENDING.because(reason, "Run 'holdfast recover' to see how to go on.");
    }

    public Optional<Hold> held() {
        return Optional.ofNullable(hold);
    }

    public Optional<Latest> latest() {
        return Optional.ofNullable(latest);
    }

    /** Lets the work send commands. The hold is over afterwards if the work has {@link #release}d it. */
    public <T> T recover(Supplier<T> action) {
        recovering = Thread.currentThread();
        try {
            return action.get();
        } finally {
            try {
                load();
            } finally {
                recovering = null;
            }
        }
    }

    /** In the transaction of the recovery's event. */
    public void release() {
        sql.update("delete from recovery_hold");
    }
}
