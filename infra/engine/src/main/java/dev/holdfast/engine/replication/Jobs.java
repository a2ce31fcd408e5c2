package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.flow.BufferBudget;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Starts an epoch's jobs, one at a time, and remembers the last ones, so that asking again is safe. */
public final class Jobs {
    private static final int REMEMBERED = 16;

    private final ReplicaGroup group;
    private final Size size;
    private final BufferBudget budget;
    private final Map<Job.Id, Job> jobs = new LinkedHashMap<>();
    private final Map<OperationId, Member> targets = new HashMap<>();
    private long copyBytesPerSecond;

    Jobs(ReplicaGroup group, Size size, BufferBudget budget) {
        this.group = group;
        this.size = size;
        this.budget = budget;
    }

    public Optional<Job> find(Job.Id id) {
        return Optional.ofNullable(jobs.get(id));
    }

    /** 0 is no limit. */
    public void limitCopies(long bytesPerSecond) {
        copyBytesPerSecond = bytesPerSecond;
    }

    /** Empty while another job runs. It takes the connections over, and closes those that it does not need. */
    public Optional<Job> begin(Job.Id id, List<Connection> connections) {
        if (jobs.containsKey(id) || !jobs.values().stream().allMatch(Job::hasEnded)) {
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
            case COPY -> copy(job, id.operationId(), first);
            case SPLICE -> splice(job, id.operationId(), closed(first));
            case RESYNC -> resync(job, closed(first));
            case CHECK_UNWRITTEN -> checkUnwritten(job, closed(first));
            case REJOIN -> rejoin(job, first);
            case CUT -> new Cut(group, connections, job).start();
        }
        return Optional.of(job);
    }

    void abort() {
        jobs.values().forEach(job -> job.fail(FailureCode.STALE, "The epoch is over."));
    }

    private void copy(Job job, OperationId rebuild, Connection connection) {
        if (group.member(connection.replicaId()).isPresent()) {
            job.fail(FailureCode.WRONG_IDENTITY, closed(connection) + " is a member already.");
            return;
        }
        Member target = group.connect(connection, false);
        targets.clear();
        targets.put(rebuild, target);
        group.become(group.members(), target);
        fill(job, target);
    }

    private void splice(Job job, OperationId rebuild, ReplicaId replica) {
        Member target = targets.get(rebuild);
        if (target == null || !target.id().equals(replica) || !target.isTrusted()) {
            job.fail(FailureCode.LOST, "The engine has no finished copy to " + replica + " for " + rebuild + ".");
        } else {
            target.fault().ifPresentOrElse(job::fail, () -> join(job, target));
        }
    }

    private void resync(Job job, ReplicaId replica) {
        Member member = group.member(replica).orElse(null);
        if (member == null) {
            job.fail(FailureCode.WRONG_IDENTITY, replica + " is not a member.");
        } else if (member.equals(group.members().get(0))) {
            job.succeed();
        } else {
            member.setTrusted(false);
            fill(job, member);
        }
    }

    private void checkUnwritten(Job job, ReplicaId replica) {
        if (group.isWritten() && group.member(replica).isEmpty()) {
            job.fail(FailureCode.WRITTEN, "The volume has been written since the replica failed.");
        } else {
            job.succeed();
        }
    }

    private void rejoin(Job job, Connection connection) {
        if (group.isWritten() || group.member(connection.replicaId()).isPresent()) {
            checkUnwritten(job, closed(connection));
        } else {
            join(job, group.connect(connection, true));
        }
    }

    private void fill(Job job, Member target) {
        group.begin(new Copy(group, target, size, budget, () -> copyBytesPerSecond, job));
    }

    /** The newcomer has every write, but has missed the client's flushes. */
    private void join(Job job, Member newcomer) {
        group.become(
                Stream.concat(group.members().stream(), Stream.of(newcomer)).toList(), null);
        Broadcast.flush(group, result -> {
            if (result == Result.OK) {
                job.succeed();
            } else {
                job.fail(FailureCode.ERROR, Broadcast.describe(Request.FLUSH, result));
            }
        });
    }

    private static ReplicaId closed(Connection connection) {
        connection.close();
        return connection.replicaId();
    }
}
