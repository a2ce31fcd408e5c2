package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.stream.Collectors;

/** Catches up one snapshot of a returned replica. No client writes to a snapshot, so its exports make a group of their own. */
record SnapshotCopy(ReplicaGroup volume, ReplicaGroup snapshot, Job job) implements Task {

    /** The first connection is the returned replica's. */
    static void start(Copy.Scope scope, RecordKeeper records, Size size, List<Connection> connections, Job job) {
        ReplicaGroup snapshot = scope.group().forSnapshots();
        List<Member> all = connections.stream().map(snapshot::connect).toList();
        Member target = all.get(0);
        snapshot.become(all.subList(1, all.size()), target);
        scope.group().begin(new SnapshotCopy(scope.group(), snapshot, job));
        Copy.Scope within = new Copy.Scope(snapshot, size, scope.blockBytes(), block -> false, scope.pace());
        records.missedBy(target, marks -> snapshot.begin(new Copy(within, target, marks, job, () -> {})));
    }

    /** Only the volume's own connections say whether a member is to be dropped. */
    @Override
    public void resume() {
        Health health = snapshot.health();
        if (!health.isSound()) {
            job.fail(
                    FailureCode.ERROR,
                    "A replica does not serve the snapshot. "
                            + health.faults().stream().map(Fault::detail).collect(Collectors.joining(" ")));
        }
        if (job.hasEnded() && volume.end(this)) {
            snapshot.close();
        }
    }

    @Override
    public void tick(long millis) {
        snapshot.tick(millis);
        resume();
    }
}
