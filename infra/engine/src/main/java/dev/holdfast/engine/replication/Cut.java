package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.FailureCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Cuts a snapshot: moves to the members' new layers between two writes, so that each write goes wholly to the old layers or wholly to
 * the new. Writes wait for one flush, which an earlier one has left little to do.
 */
record Cut(ReplicaGroup group, RecordKeeper records, List<Connection> connections, Job job) {
    void start() {
        List<Member> next =
                new ArrayList<>(connections.stream().map(group::connect).toList());
        List<ReplicaId> order = group.members().stream().map(Member::id).toList();
        next.sort(Comparator.comparing(member -> order.indexOf(member.id())));
        if (!next.stream().map(Member::id).toList().equals(order)
                || group.writers().size() > order.size()) {
            job.fail(FailureCode.WRONG_IDENTITY, "The engine writes to other replicas than the order names.");
            next.forEach(member -> member.close(null));
            return;
        }
        Broadcast.flush(group, unused -> group.locks().acquire(0, Long.MAX_VALUE, hold -> flush(next, hold)));
    }

    private void flush(List<Member> next, RangeLock.Hold hold) {
        Broadcast.flush(
                group,
                result -> records.whenIdle(() -> {
                    finish(next, result);
                    hold.release();
                }));
    }

    private void finish(List<Member> next, Result flushed) {
        next.forEach(member -> member.fault().ifPresent(job::fail));
        group.permit().drops().forEach(job::fail);
        if (flushed != Result.OK) {
            job.fail(FailureCode.ERROR, Broadcast.describe(Request.FLUSH, flushed));
        } else if (group.isRollingBack()) {
            job.fail(FailureCode.ERROR, "A write is failing, because no replica has room.");
        } else if (!group.members().stream().allMatch(Member::isOpen)) {
            job.fail(FailureCode.ERROR, "A replica has failed.");
        }
        if (job.hasEnded()) {
            next.forEach(member -> member.close(null));
        } else {
            group.become(next, null);
            job.succeed();
        }
    }
}
