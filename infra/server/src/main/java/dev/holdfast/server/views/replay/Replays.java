package dev.holdfast.server.views.replay;

import static java.util.stream.Collectors.joining;

import dev.holdfast.api.audit.JobReport;
import dev.holdfast.api.audit.JobReport.Phase;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.store.BatchProjector;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.projections.store.ViewTable;
import dev.holdfast.server.log.EventLog;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds views while the live ones go on answering.
 *
 * <ol>
 *   <li>Fold the log into a second set of tables, and index them.
 *   <li>Catch up with what has happened meanwhile.
 *   <li>Lock the live tables, which lets a batch of their processor end and holds up the next. Fold the last few events, and swap.
 * </ol>
 *
 * The processors' tokens are never moved. Until the swap commits, stopping loses nothing but the work.
 */
@Singleton
public final class Replays {
    private static final Logger LOG = Logger.getLogger(Replays.class);
    private static final int SWAP_ATTEMPTS = 600;
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    /** Readers queue behind a lock that is waited for. This is also short enough for the swap to yield before a deadlock is declared. */
    private static final String BRIEF_LOCKS = "set local lock_timeout = '100ms'";

    private final DataSource database;
    private final EventLog log;
    private final Documents documents;

    Replays(DataSource database, EventLog log, Documents documents) {
        this.database = database;
        this.log = log;
        this.documents = documents;
    }

    /** With no names, all of them. */
    public static List<ViewTable> named(List<? extends @Nullable String> views) {
        List<ViewTable> all = ViewTable.all();
        List<ViewTable> tables = new ArrayList<>();
        for (String given : views) {
            String name = String.valueOf(given).strip().toLowerCase(Locale.ROOT).replaceFirst("^view_", "");
            List<ViewTable> meant = all.stream()
                    .filter(table -> List.of(name, name + "s").contains(table.view()) || name.equals("all"))
                    .toList();
            if (meant.isEmpty()) {
                throw RefusalCode.INVALID_VALUE.exception(
                        Refusal.quote(String.valueOf(given)) + " is not a view.",
                        "The views are " + all.stream().map(ViewTable::view).collect(joining(", ")) + ".");
            }
            tables.addAll(meant);
        }
        return views.isEmpty() ? all : all.stream().filter(tables::contains).toList();
    }

    public JobReport run(List<ViewTable> tables, Consumer<JobReport> listener) {
        JobProgress job = new JobProgress(listener);
        try (ReplayConnection connection = new ReplayConnection(database)) {
            job.awaitLock(connection);
            try (ShadowTables shadow = new ShadowTables(connection, true)) {
                ViewReplay replay =
                        new ViewReplay(connection, log, new BatchProjector(shadow, documents), LogEntry::decode);
                long last = replay.live().highest();
                job.report(Phase.REPLAYING, 0, last);
                replay.advance(replay.live(), position -> job.report(Phase.REPLAYING, Math.min(position, last), last));
                tables.forEach(table -> shadow.index(table, () -> job.report(Phase.INDEXING, last, last)));
                swap(tables, connection, shadow, replay, job);
                long position = replay.reached().highest();
                LOG.infof(
                        "Rebuilt the views %s from %d events.",
                        tables.stream().map(ViewTable::view).toList(), position);
                return JobReport.of(Phase.DONE, position, position);
            }
        }
    }

    private static void swap(
            List<ViewTable> tables,
            ReplayConnection connection,
            ShadowTables shadow,
            ViewReplay replay,
            JobProgress job) {
        for (int attempt = 0; attempt < SWAP_ATTEMPTS; attempt++) {
            ViewReplay.Positions goal = replay.live();
            job.report(Phase.SWITCHING, replay.reached().highest(), goal.highest());
            replay.advance(goal, position -> job.report(Phase.SWITCHING, position, goal.highest()));
            boolean swapped = connection.transaction(BRIEF_LOCKS, () -> {
                if (!tryLock(connection)) {
                    return false;
                }
                connection.execute("set local lock_timeout = 0");
                replay.advance(replay.live(), position -> {});
                tables.forEach(shadow::promote);
                return true;
            });
            if (swapped) {
                return;
            }
            job.pause();
        }
        throw RefusalCode.UNAVAILABLE.exception(
                "The views could not be swapped, as a long transaction, such as a backup, is using them.",
                "Try again when it has ended.");
    }

    /** All of them, even those that stay: a batch that has touched any must not commit behind the replay's back. */
    private static boolean tryLock(ReplayConnection connection) {
        connection.execute("savepoint locking");
        try {
            connection.execute("lock table "
                    + ViewTable.all().stream().map(ViewTable::name).collect(joining(", ")));
            return true;
        } catch (IllegalStateException e) {
            if (e.getCause() instanceof SQLException cause && LOCK_NOT_AVAILABLE.equals(cause.getSQLState())) {
                connection.execute("rollback to savepoint locking");
                return false;
            }
            throw e;
        }
    }
}
