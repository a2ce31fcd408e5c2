package dev.holdfast.projections.volume;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.EngineEvent.RepairHosted;
import dev.holdfast.commands.event.EngineEvent.RepairReleased;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.ReplicaEvent.RejoinStarted;
import dev.holdfast.commands.event.ReplicaEvent.ResyncStarted;
import dev.holdfast.commands.event.VolumeEvent.AttachRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a volume's repairs are going.
 *
 * @param busyWith the running operations that a new repair has to wait for
 * @param latest the repair that started last
 * @param host the node that runs the engine of a detached volume's repair
 * @param disturbedAt when the volume was last detached, or a repair last came to nothing
 */
public record RepairsView(
        List<OperationId> busyWith,
        @Nullable Repair latest,
        @Nullable RepairHosted host,
        @Nullable Instant disturbedAt,
        @Nullable Setback setback) {
    static final RepairsView NONE = new RepairsView(List.of(), null, null, null, null);

    /** Those on snapshots may be queued behind the very repair, so only the volume can tell whether it has to wait. */
    private static final Set<OperationKind> BESIDE_REPAIRS = Set.of(
            OperationKind.REMOVE_REPLICA,
            OperationKind.RECONCILE,
            OperationKind.SCRUB,
            OperationKind.SNAPSHOT,
            OperationKind.DELETE_SNAPSHOT,
            OperationKind.CLONE,
            OperationKind.EXPORT,
            OperationKind.BACKUP,
            OperationKind.FOLLOW,
            OperationKind.PROMOTE);

    public record Repair(OperationId id, ReplicaId replicaId, NodeId nodeId) {}

    /** The last of {@code count} repairs in a row that failed or were cancelled. Being overtaken is not a repair's fault. */
    public record Setback(int count, Instant at, Reason.Code code, NodeId target) {}

    public Optional<Repair> running() {
        return Optional.ofNullable(latest).filter(repair -> busyWith.contains(repair.id()));
    }

    RepairsView on(Logged logged) {
        Event event = logged.event();
        if (event instanceof OperationStarted started && !BESIDE_REPAIRS.contains(started.kind())) {
            return new RepairsView(
                    Stream.concat(busyWith.stream(), Stream.of(started.operationId()))
                            .toList(),
                    latest,
                    host,
                    disturbedAt,
                    setback);
        } else if (event instanceof OperationEnded ended) {
            return ended(ended, logged.time());
        } else if (event instanceof RebuildStarted started) {
            return started(new Repair(
                    started.rebuildId(),
                    started.target().replicaId(),
                    started.target().node().id()));
        } else if (event instanceof ResyncStarted started) {
            return started(new Repair(
                    requireNonNull(logged.recorded().origin().operationId()),
                    started.replicaId(),
                    started.node().id()));
        } else if (event instanceof RejoinStarted started) {
            return started(new Repair(
                    requireNonNull(logged.recorded().origin().operationId()),
                    started.replicaId(),
                    started.node().id()));
        } else if (event instanceof RepairHosted hosted) {
            return new RepairsView(busyWith, latest, hosted, disturbedAt, setback);
        } else if (event instanceof RepairReleased || event instanceof AttachRequested) {
            return new RepairsView(busyWith, latest, null, disturbedAt, setback);
        }
        return event instanceof VolumeDetached ? new RepairsView(busyWith, latest, host, logged.time(), setback) : this;
    }

    private RepairsView started(Repair repair) {
        return new RepairsView(busyWith, repair, host, disturbedAt, setback);
    }

    private RepairsView ended(OperationEnded ended, Instant time) {
        List<OperationId> rest =
                busyWith.stream().filter(id -> !id.equals(ended.operationId())).toList();
        Reason reason = ended.reason();
        // A catch-up that comes to nothing must not delay the rebuild that takes its place.
        if (latest == null || !latest.id().equals(ended.operationId()) || ended.kind() == OperationKind.REJOIN) {
            return new RepairsView(rest, latest, host, disturbedAt, setback);
        } else if (reason == null) {
            return new RepairsView(rest, latest, host, disturbedAt, null);
        } else if (reason.code() == Reason.Code.OVERTAKEN) {
            return new RepairsView(rest, latest, host, time, setback);
        }
        return new RepairsView(
                rest,
                latest,
                host,
                time,
                new Setback(setback == null ? 1 : setback.count() + 1, time, reason.code(), latest.nodeId()));
    }
}
