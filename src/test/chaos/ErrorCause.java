package chaos;

import dev.holdfast.commands.event.EngineEvent;
import dev.holdfast.commands.event.RebuildEvent;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.volume.Placement;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Why a client saw an error. The cause has to be on record from before the error. */
enum ErrorCause {
    DETACHED("detached"),
    FENCED("fenced by a move"),
    DISKS_FAILING("every in-sync disk was failing"),
    LAST_REPLICA_LOST("last in-sync replica lost"),
    NODE_RESET("attached node was reset"),
    NOT_ALLOWED("not allowed");

    final String title;

    ErrorCause(String title) {
        this.title = title;
    }

    static ErrorCause of(Visit.Failure failure, History all, List<Journal.Entry> faults) {
        History history = all.about(failure.volume());
        Instant attachedAt = attachedAt(failure, history);
        if (faults.stream()
                .anyMatch(fault -> fault.kind().resetsNodes()
                        && fault.replicasAtRisk().contains(failure.node())
                        && overlaps(fault, failure, attachedAt))) {
            return NODE_RESET;
        } else if (allDisksFail(failure, history, faults)) {
            return DISKS_FAILING;
        }
        Optional<VolumeEvent.DetachRequested> detach = before(failure, history.of(VolumeEvent.DetachRequested.class))
                .filter(event -> event.attachmentId().equals(failure.attachment()))
                .findFirst();
        if (detach.isEmpty()) {
            boolean moved = before(failure, history.of(VolumeEvent.AttachRequested.class))
                    .anyMatch(event -> failure.attachment().equals(event.replaces()));
            return moved ? FENCED : NOT_ALLOWED;
        }
        Reason reason = detach.get().reason();
        if (reason == null) {
            return DETACHED;
        }
        boolean lost = reason.code() == Reason.Code.VOLUME_FAULTED
                && faults.stream().anyMatch(fault -> explains(fault, failure, reason, attachedAt));
        return lost ? LAST_REPLICA_LOST : NOT_ALLOWED;
    }

    /** A read that no member can answer fails by itself, before anything is on record. */
    private static boolean allDisksFail(Visit.Failure failure, History history, List<Journal.Entry> faults) {
        Set<NodeName> failing = faults.stream()
                .filter(fault -> fault.kind() == FaultKind.FAIL_DISK && overlaps(fault, failure, failure.at()))
                .flatMap(fault -> fault.replicasAtRisk().stream())
                .collect(Collectors.toSet());
        Set<ReplicaId> unreadable = Stream.concat(
                        before(failure, history.of(ReplicaEvent.ReplicaCreated.class))
                                .filter(created ->
                                        failing.contains(created.node().name()))
                                .map(ReplicaEvent.ReplicaCreated::replicaId),
                        before(failure, history.of(RebuildEvent.RebuildCompleted.class))
                                .map(RebuildEvent.RebuildCompleted::target)
                                .filter(target -> failing.contains(target.node().name()))
                                .map(Placement::replicaId))
                .collect(Collectors.toSet());
        return before(failure, history.of(EngineEvent.EngineOrdered.class))
                .reduce((earlier, later) -> later)
                .filter(engine -> unreadable.containsAll(engine.replicaIds()))
                .isPresent();
    }

    /** The product's word is not enough: a fault must have hit a replica that it blames, or the engine's way there. */
    private static boolean explains(Journal.Entry fault, Visit.Failure failure, Reason reason, Instant attachedAt) {
        return overlaps(fault, failure, attachedAt)
                && fault.replicasAtRisk().stream()
                        .anyMatch(node -> reason.detail().contains(node + ": ")
                                || (fault.kind().isPartition() && node.equals(failure.node())));
    }

    private static boolean overlaps(Journal.Entry fault, Visit.Failure failure, Instant attachedAt) {
        return fault.start().isBefore(failure.at()) && fault.end().isAfter(attachedAt);
    }

    private static Instant attachedAt(Visit.Failure failure, History history) {
        return history.of(VolumeEvent.AttachRequested.class)
                .filter(entry -> entry.event().attachmentId().equals(failure.attachment()))
                .findFirst()
                .orElseThrow()
                .time();
    }

    private static <T> Stream<T> before(Visit.Failure failure, Stream<History.Entry<T>> entries) {
        return entries.filter(entry -> entry.time().isBefore(failure.at())).map(History.Entry::event);
    }
}
