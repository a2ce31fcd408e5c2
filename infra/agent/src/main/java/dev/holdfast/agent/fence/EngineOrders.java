package dev.holdfast.agent.fence;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.engine.replication.EpochStart;
import dev.holdfast.engine.replication.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what an order asks of the engine. */
public final class EngineOrders {
    private EngineOrders() {}

    /** One job, and the exports that it is given. */
    public record Work(Job.Id id, List<Endpoint> replicas, EngineTerms terms) {}

    /** {@code last} is the epoch of the attachment's last engine on this node, which knows better than the log whether an ordered one ran. */
    public static EpochStart startOf(Order.StartEngine order, @Nullable Epoch last, boolean resending) {
        return new EpochStart(
                order.epoch(),
                order.replicasMayDiffer(),
                EngineTerms.orNone(order.terms()),
                last == null ? order.lastEngine() : last,
                resending);
    }

    /** In the order in which they are to run. */
    public static List<Work> workOf(Order.OnEngine order) {
        if (order instanceof Order.MendReplicas mend) {
            return scrub(mend);
        }
        List<Work> work = new ArrayList<>();
        if (order instanceof Order.CatchUpReplica catchUp) {
            catchUp.missed().forEach(snapshot -> work.add(catchUp(catchUp, snapshot)));
        }
        work.add(new Work(
                lastJobOf(order),
                order.replicas(),
                EngineTerms.orNone(order instanceof Order.Joining join ? join.terms() : null)));
        return work;
    }

    /** The answer to an order, from the outcomes of its jobs so far, of which only the later may have failed. */
    public static Outcome sum(Outcome earlier, Outcome later) {
        return earlier instanceof Outcome.Copied first && later instanceof Outcome.Copied second
                ? new Outcome.Copied(
                        first.comparedBytes().plus(second.comparedBytes()),
                        first.copiedBytes().plus(second.copiedBytes()),
                        Stream.concat(first.disputed().stream(), second.disputed().stream())
                                .distinct()
                                .toList())
                : later;
    }

    private static Work catchUp(Order.CatchUpReplica order, SizedSnapshot snapshot) {
        return new Work(
                new Job.Id(order.rejoinId(), Job.Kind.CATCH_UP_SNAPSHOT, snapshot, null),
                Stream.concat(Stream.of(order.target()), order.members().stream())
                        .map(at -> at.named(
                                Endpoint.snapshotExportName(at.replicaId(), order.epoch(), snapshot.snapshotId())))
                        .toList(),
                EngineTerms.NONE);
    }

    private static List<Work> scrub(Order.MendReplicas order) {
        List<Work> work = new ArrayList<>();
        work.add(scrub(order, Job.Kind.COMPARE, null, replica -> Endpoint.reportExportName(replica, order.epoch())));
        for (SizedSnapshot snapshot : order.round().snapshots()) {
            work.add(scrub(
                    order,
                    Job.Kind.MEND,
                    snapshot,
                    replica -> Endpoint.snapshotExportName(replica, order.epoch(), snapshot.snapshotId())));
        }
        work.add(new Work(
                new Job.Id(order.operationId(), Job.Kind.MEND, null, order.round()),
                order.replicas(),
                EngineTerms.NONE));
        return work;
    }

    private static Work scrub(
            Order.MendReplicas order,
            Job.Kind kind,
            @Nullable SizedSnapshot snapshot,
            Function<ReplicaId, String> export) {
        return new Work(
                new Job.Id(order.operationId(), kind, snapshot, order.round()),
                order.replicas().stream()
                        .map(at -> at.named(export.apply(at.replicaId())))
                        .toList(),
                EngineTerms.NONE);
    }

    private static Job.Id lastJobOf(Order.OnEngine order) {
        if (order instanceof Order.CopyReplica copy) {
            return new Job.Id(copy.rebuildId(), Job.Kind.COPY);
        } else if (order instanceof Order.SpliceReplica splice) {
            return new Job.Id(splice.rebuildId(), Job.Kind.SPLICE);
        } else if (order instanceof Order.ResyncReplica resync) {
            return new Job.Id(resync.resyncId(), Job.Kind.RESYNC);
        } else if (order instanceof Order.CheckUnwritten check) {
            return new Job.Id(check.rejoinId(), Job.Kind.CHECK_UNWRITTEN);
        } else if (order instanceof Order.CatchUpReplica catchUp) {
            return new Job.Id(catchUp.rejoinId(), Job.Kind.CATCH_UP);
        } else if (order instanceof Order.RejoinReplica rejoin) {
            return new Job.Id(rejoin.rejoinId(), Job.Kind.SPLICE);
        }
        return new Job.Id(((Order.SwitchLayers) order).operationId(), Job.Kind.CUT);
    }
}
