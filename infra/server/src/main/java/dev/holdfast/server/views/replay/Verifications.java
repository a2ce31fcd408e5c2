package dev.holdfast.server.views.replay;

import dev.holdfast.api.audit.Digest;
import dev.holdfast.api.audit.HashChain;
import dev.holdfast.api.audit.JobReport;
import dev.holdfast.api.audit.JobReport.Phase;
import dev.holdfast.api.audit.LogCheck;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.event.Breach;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.projections.audit.PromiseCheck;
import dev.holdfast.projections.store.BatchProjector;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.projections.store.ViewTable;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.Sequencer;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * Verifies the server's own log in one pass, and changes nothing: each event is held against the hash chain, the digests and the promises,
 * and folded into fresh tables. Those are then compared with the live views, in one snapshot of the database.
 */
@Singleton
public record Verifications(DataSource database, EventLog log, Sequencer sequencer, Documents documents) {
    private static final int ROWS_NAMED = 5;

    public JobReport run(List<Digest> kept, Consumer<JobReport> listener) {
        JobProgress job = new JobProgress(listener);
        try (ReplayConnection connection = new ReplayConnection(database)) {
            job.awaitLock(connection);
            try (ShadowTables shadow = new ShadowTables(connection, false)) {
                return new Run(connection, new BatchProjector(shadow, documents), kept, job).verify();
            }
        }
    }

    private final class Run {
        private final HashChain chain = new HashChain();
        private final PromiseCheck promises = new PromiseCheck();
        private final ReplayConnection connection;
        private final BatchProjector projector;
        private final LogCheck check;
        private final ViewReplay replay;
        private final JobProgress job;

        Run(ReplayConnection connection, BatchProjector projector, List<Digest> kept, JobProgress job) {
            this.connection = connection;
            this.projector = projector;
            this.check = new LogCheck(kept, promises::on);
            this.replay = new ViewReplay(
                    connection,
                    log,
                    projector,
                    event -> event.position() > chain.position() ? take(event) : event.decode());
            this.job = job;
        }

        JobReport verify() {
            long head = sequencer.catchUp();
            List<Breach> breaches = new ArrayList<>();
            try {
                job.report(Phase.REPLAYING, 0, head);
                replay.advance(replay.live(), position -> job.report(Phase.REPLAYING, Math.min(position, head), head));
                job.report(Phase.COMPARING, head, head);
                List<Breach> differences =
                        connection.transaction("set transaction isolation level repeatable read", this::compare);
                log.entries(chain.position(), head).forEachRemaining(this::take);
                if (chain.position() < replay.reached().highest()) {
                    throw new LogCheck.Stuck(new HashChain.Break(
                            chain.position() + 1,
                            "The event at position " + (chain.position() + 1)
                                    + " was removed: the log ends before it, but the views have seen up to position "
                                    + replay.reached().highest() + "."));
                }
                breaches.addAll(promises.finish());
                breaches.addAll(differences);
                return check.report(true, breaches);
            } catch (LogCheck.Stuck e) {
                return check.report(false, List.of(e.breach()));
            }
        }

        private Logged take(LogEntry entry) {
            if (!chain.extend(entry)) {
                throw new LogCheck.Stuck(chain.diagnose(entry, log.entries(entry.position(), Long.MAX_VALUE)));
            }
            return check.accept(entry);
        }

        private List<Breach> compare() {
            replay.advance(replay.live(), position -> {});
            return ViewTable.all().stream()
                    .flatMap(table -> compare(table).stream())
                    .toList();
        }

        private Optional<Breach> compare(ViewTable table) {
            String key = table.columns().get(0);
            List<String> plain = table.columns().stream()
                    .filter(column -> !column.equals("document"))
                    .toList();
            String sameColumns = "(live." + String.join(", live.", plain) + ") is not distinct from (fresh."
                    + String.join(", fresh.", plain) + ")";
            String documentsOf = table.holdsDocuments() ? "live.document, fresh.document" : "'', ''";
            List<String> named = new ArrayList<>();
            long[] count = {0};
            connection.<Optional<String>>each(
                    "select coalesce(live." + key + ", fresh." + key + ")::text, live." + key + " is null, fresh." + key
                            + " is null, " + sameColumns + ", " + documentsOf
                            + " from " + table.name() + " live full join " + ShadowTables.nameOf(table)
                            + " fresh on live." + key + " = fresh." + key
                            + " where not (" + sameColumns
                            + (table.holdsDocuments() ? " and live.document = fresh.document)" : ")"),
                    row -> row.getBoolean(4) && projector.meanTheSame(table, row.getString(5), row.getString(6))
                            ? Optional.empty()
                            : Optional.of(Refusal.quote(row.getString(1))
                                    + (row.getBoolean(2)
                                            ? " is missing"
                                            : row.getBoolean(3) ? " should not be there" : " differs")),
                    difference -> difference
                            .filter(unused -> ++count[0] <= ROWS_NAMED)
                            .ifPresent(named::add));
            job.report(Phase.COMPARING, chain.position(), chain.position());
            return named.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Breach(
                            "views",
                            null,
                            "The view '" + table.view() + "' is not what a fresh replay gives: "
                                    + String.join(", ", named)
                                    + (count[0] > ROWS_NAMED ? ", and " + (count[0] - ROWS_NAMED) + " more" : "")
                                    + ". Rebuild it with 'holdfast audit replay " + table.view() + "'."));
        }
    }
}
