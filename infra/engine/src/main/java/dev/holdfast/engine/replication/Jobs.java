package dev.holdfast.engine.replication;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.scrub.ScrubRound;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.engine.state.Marks;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts an epoch's jobs, one at a time, and remembers the last ones, so that asking again is safe. */
public final class Jobs {
    /** More than one catch-up can have. */
    private static final int REMEMBERED = Layout.MAX_SNAPSHOTS + 16;

    private final ReplicaGroup group;
    private final RecordKeeper records;
    private final Sweeper sweeper;
    private final Copy.Scope scope;
    private final Map<Job.Id, Job> jobs = new LinkedHashMap<>();
    private final Map<OperationId, Member> filled = new HashMap<>();
    private @Nullable Scrub scrub;

    Jobs(RecordKeeper records, Sweeper sweeper, Copy.Scope scope) {
        this.group = scope.group();
        this.records = records;
        this.sweeper = sweeper;
        this.scope = scope;
    }

    public Optional<Job> find(Job.Id id) {
        return Optional.ofNullable(jobs.get(id));
    }

    /** 0 is no limit. */
    public void limitCopies(long bytesPerSecond) {
        scope.pace().limitTo(bytesPerSecond);
    }

    /**
     * Empty while another job runs, or the epoch's map is being read. It takes the connections over, and closes those that it does not need.
     *
     * @param terms for a splice
     */
    public Optional<Job> begin(Job.Id id, List<Connection> connections, EngineTerms terms) {
        if (!jobs.containsKey(id)) {
            jobs.forEach((other, job) -> Scrub.giveWay(other, job, id));
        }
        if (jobs.containsKey(id) || !jobs.values().stream().allMatch(Job::hasEnded) || !records.isLoaded()) {
            connections.forEach(Connection::close);
            return find(id);
        }
        Job job = new Job();
        jobs.keySet().stream()
                .findFirst()
                .filter(oldest -> jobs.size() == REMEMBERED)
                .ifPresent(jobs::remove);
        jobs.put(id, job);
        Connection first = connections.get(0);
        switch (id.kind()) {
            case COPY, CATCH_UP -> fill(job, id, first);
            case CATCH_UP_SNAPSHOT ->
                SnapshotCopy.start(scope, records, requireNonNull(id.snapshot()).sizeBytes(), connections, job);
            case SPLICE -> splice(job, id.operationId(), closed(first), terms);
            case RESYNC -> resync(job, closed(first));
            case CHECK_UNWRITTEN -> checkUnwritten(job, closed(first));
            case COMPARE, MEND -> scrub(job, id, connections);
            case CUT -> new Cut(group, records, connections, job).start();
        }
        return Optional.of(job);
    }

    void abort() {
        jobs.values().forEach(job -> job.fail(FailureCode.STALE, "The epoch is over."));
    }

    private void fill(Job job, Job.Id id, Connection connection) {
        if (group.hasUsed(connection.replicaId())) {
            checkUnwritten(job, closed(connection));
            return;
        }
        Member target = group.connect(connection);
        filled.clear();
        group.become(group.members(), target);
        Consumer<Marks> copy =
                marks -> group.begin(new Copy(scope, target, marks, job, () -> filled.put(id.operationId(), target)));
        if (id.kind() == Job.Kind.COPY) {
            copy.accept(Marks.all(scope.size()));
        } else {
            records.missedBy(target, copy);
        }
    }

    /** After a drop, the control plane could not tell of which set the engine has a majority. */
    private void splice(Job job, OperationId repair, ReplicaId replica, EngineTerms terms) {
        Member target = filled.get(repair);
        if (target == null || !target.id().equals(replica)) {
            job.fail(FailureCode.LOST, "The engine has no finished copy to " + replica + " for " + repair + ".");
        } else if (group.permit().count() > 0) {
            job.fail(group.permit().drops().get(0));
        } else {
            target.fault().ifPresentOrElse(job::fail, () -> join(job, target, terms));
        }
    }

    private void resync(Job job, ReplicaId replica) {
        if (group.member(replica).isEmpty()) {
            job.fail(FailureCode.WRONG_IDENTITY, replica + " is not a member.");
        } else {
            Marks doubt = Objects.requireNonNullElseGet(records.doubt(), () -> Marks.none(scope.size(), 1, 1));
            group.begin(new Copy(scope, null, doubt, job, records::alike));
        }
    }

    private void scrub(Job job, Job.Id id, List<Connection> connections) {
        ScrubRound round = requireNonNull(id.round());
        if (scrub == null || scrub.isBefore(round)) {
            scrub = new Scrub(scope, records, round);
        }
        scrub.begin(job, id, connections);
    }

    private void checkUnwritten(Job job, ReplicaId replica) {
        if (group.hasUsed(replica)) {
            job.fail(FailureCode.LOST, "The engine has used " + replica + " in this epoch already.");
        } else {
            job.succeed();
        }
    }

    /** The newcomer has every write, but has missed the client's flushes and the stores. */
    private void join(Job job, Member newcomer, EngineTerms terms) {
        List<Member> members =
                Stream.concat(group.members().stream(), Stream.of(newcomer)).toList();
        group.accept(terms, members.size());
        group.become(members, null);
        records.store(stored -> Broadcast.flush(group, flushed -> {
            if (stored == Result.OK && flushed == Result.OK && !job.hasEnded()) {
                sweeper.accept(terms);
                job.succeed();
            } else {
                job.fail(FailureCode.ERROR, Broadcast.describe(Request.FLUSH, stored == Result.OK ? flushed : stored));
            }
        }));
    }

    private static ReplicaId closed(Connection connection) {
        connection.close();
        return connection.replicaId();
    }
}
