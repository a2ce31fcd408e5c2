package dev.holdfast.aggregates.volume.attachment;

import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Permit;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.ReplicaSet;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.VolumeCommand.ReportFinding;
import dev.holdfast.commands.event.EngineEvent.EngineCrashed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaReinstated;
import dev.holdfast.commands.event.ReplicaEvent.ResyncRequired;
import dev.holdfast.commands.event.VolumeEvent.IoHeld;
import dev.holdfast.commands.event.VolumeEvent.IoResumed;
import dev.holdfast.commands.event.VolumeEvent.VolumeFaulted;
import dev.holdfast.commands.event.VolumeEvent.VolumeLost;
import dev.holdfast.commands.event.VolumeEvent.VolumeRecovered;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order.VerifyReplica;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What follows when replicas or an attachment's processes fail. The in-sync set is never recorded as empty: when its
 * last members fail, they stay in it, the volume is faulted, and they are the ones to wait for.
 */
public final class FailureRules {
    private FailureRules() {}

    /** A finding counts only for the current attachment and, unless it is about damage or a drop, only for the running engine. */
    public static void found(VolumeChange change, ReportFinding report) {
        Volume volume = change.volume();
        Finding finding = report.finding();
        Attachment attachment = volume.attachment()
                .filter(current -> current.id().equals(finding.attachmentId())
                        && current.node().id().equals(report.nodeId()))
                .orElse(null);
        if (attachment == null
                || attachment.phase() == Attachment.Phase.ABORTING
                || !volume.engine().isWanted()) {
            return;
        }
        boolean current = volume.engine().isRunning() && finding.epoch().equals(volume.epoch());
        if (finding instanceof Finding.ReplicasFailed failed) {
            List<Fault> drops = failed.faults().stream()
                    .filter(fault -> fault.droppedAt() != null)
                    .toList();
            List<Fault> news = finding.epoch().equals(volume.permit().epoch())
                    ? volume.permit().newsIn(new Drops(finding.epoch(), drops))
                    : List.of();
            List<Fault> others = failed.faults().stream()
                    .filter(fault -> !news.contains(fault))
                    .map(Fault::undated)
                    .toList();
            drop(
                    change,
                    Stream.concat(news.stream(), (current ? others : damageIn(others)).stream())
                            .toList());
        } else if (finding instanceof Finding.ReplicasSilent silent) {
            ReconfigureRules.stopAwaiting(change, silent.replicaIds(), silent.holding());
        } else if (finding instanceof Finding.HoldChanged hold
                && attachment.announced()
                && hold.held() != attachment.held()) {
            change.lead(
                    hold.held()
                            ? new IoHeld(attachment.id(), attachment.node())
                            : new IoResumed(attachment.id(), attachment.node()));
        } else if (finding instanceof Finding.FrontendLost && !attachment.isEnding()) {
            DetachRules.abort(change, frontendLost(change, attachment));
        } else if (finding instanceof Finding.EngineLost lost && current) {
            change.lead(new EngineCrashed(attachment.node(), volume.epoch(), lost.cause()));
            ReconfigureRules.reconfigure(change);
        }
    }

    public static void dropAbsent(VolumeChange change, List<ReplicaId> replicas) {
        Volume volume = change.volume();
        if (volume.attachment().isEmpty() && !volume.replicas().faulted()) {
            drop(change, absent(replicas));
        }
    }

    /** It drops none rather than all. */
    public static void goOnWithout(VolumeChange change, List<ReplicaId> absent) {
        ReplicaSet replicas = change.volume().replicas();
        if (!replicas.faulted() && replicas.inSync().stream().anyMatch(replica -> !absent.contains(replica.id()))) {
            drop(change, absent(absent.stream().filter(replicas::isInSync).toList()));
        }
    }

    private static List<Fault> absent(List<ReplicaId> replicas) {
        return replicas.stream()
                .map(id -> new Fault(id, Fault.Cause.UNREACHABLE, "Its node is unreachable."))
                .toList();
    }

    /** An I/O error is about the replica's data, so it holds whichever engine saw it. */
    public static void dropDamaged(VolumeChange change, List<Fault> faults) {
        drop(change, damageIn(faults));
    }

    /** Takes the replicas out of the set, and has the engine go on without them. */
    public static void drop(VolumeChange change, List<Fault> faults) {
        if (!change.volume().is(Lifecycle.Stage.READY)) {
            return;
        }
        if (shrink(change, faults)) {
            ReconfigureRules.reconfigure(change);
        }
        for (Fault fault : faults) {
            Optional<Operation> repair = change.volume()
                    .operations()
                    .activeRepair()
                    .filter(each -> !each.is(OperationKind.RESYNC) && each.isAbout(fault.replicaId()));
            if (repair.isPresent()) {
                recordFailed(change, fault);
                change.stop(
                        repair.get(), change.reason(Reason.Code.ORDER_FAILED, "The target failed: " + fault.detail()));
            }
        }
    }

    /** Returns whether the set got smaller and can still serve. */
    static boolean shrink(VolumeChange change, List<Fault> reported) {
        ReplicaSet before = change.volume().replicas();
        Map<ReplicaId, Fault> faults = new LinkedHashMap<>();
        for (Fault fault : reported) {
            if (before.isInSync(fault.replicaId())) {
                faults.merge(
                        fault.replicaId(),
                        fault,
                        (first, second) ->
                                first.cause() == Fault.Cause.IO_ERROR || first.droppedAt() != null ? first : second);
            } else if (isNewsOfOutsider(change.volume(), fault)) {
                recordFailed(change, fault);
            }
        }
        if (faults.isEmpty()) {
            return false;
        }
        if (faults.size() == before.inSync().size()) {
            fault(
                    change,
                    List.copyOf(faults.values()),
                    faults.values().stream()
                            .map(fault -> before.get(fault.replicaId()).node() + ": " + fault.detail())
                            .collect(Collectors.joining("; ")));
            return false;
        }
        faults.values().forEach(fault -> recordFailed(change, fault));
        return true;
    }

    /** What rules out that a replica which has left the set is taken back as it is. */
    private static boolean isNewsOfOutsider(Volume volume, Fault fault) {
        ReplicaId id = fault.replicaId();
        return volume.replicas()
                        .find(id)
                        .filter(replica -> replica.standing() != Replica.Standing.DISCARDED)
                        .isPresent()
                && (fault.droppedAt() != null
                        || (fault.cause() == Fault.Cause.IO_ERROR
                                && (volume.replicas().stillWhole().contains(id)
                                        || volume.rejoinable().causes().get(id) == Fault.Cause.UNREACHABLE)));
    }

    /** {@code faults} are those of the last members, if there are any. One that the engine has dropped leaves the set even then. */
    static void fault(VolumeChange change, List<Fault> faults, String detail) {
        ReplicaSet replicas = change.volume().replicas();
        Permit permit = change.volume().permit();
        List<Fault> drops =
                faults.stream().filter(fault -> fault.droppedAt() != null).toList();
        if (!replicas.faulted()) {
            change.lead(new VolumeFaulted(detail));
        }
        Reason reason = change.reason(Reason.Code.VOLUME_FAULTED, "No in-sync replica can be used. " + detail);
        boolean inDoubt = permit.isOpen() || !drops.isEmpty();
        for (Replica replica : replicas.all()) {
            boolean undropped =
                    permit.members().contains(replica.id()) && !permit.dropped().contains(replica.id());
            if (replicas.stillWhole().contains(replica.id())
                    || (inDoubt
                            && undropped
                            && !replica.isInSync()
                            && replica.standing() != Replica.Standing.DISCARDED)) {
                reinstate(change, replica, reason);
            }
        }
        drops.forEach(drop -> recordDropped(change, drop));
        List<Fault> damaged = damageIn(faults).stream()
                .filter(fault -> change.volume().replicas().isInSync(fault.replicaId()))
                .toList();
        if (damaged.size() < change.volume().replicas().inSync().size() && !permit.isOpen()) {
            damaged.forEach(fault -> recordFailed(change, fault));
        }
        DetachRules.abort(change, reason);
        awaitRecovery(change);
    }

    /** It is the last only if the others went with nodes whose removal named the volume. */
    private static void recordDropped(VolumeChange change, Fault drop) {
        if (change.volume().replicas().inSync().size() == 1) {
            change.lead(new VolumeLost(
                    drop.replicaId(),
                    change.volume().replicas().get(drop.replicaId()).node()));
        }
        recordFailed(change, drop);
    }

    /** Asks each member of a faulted volume to say when it is back. The attachment has to end first: it never resumes silently. */
    public static void awaitRecovery(VolumeChange change) {
        Volume volume = change.volume();
        if (volume.replicas().faulted() && volume.attachment().isEmpty()) {
            volume.replicas().inSync().forEach(replica -> orderVerify(change, replica));
        }
    }

    public static void orderVerify(VolumeChange change, Replica replica) {
        Volume volume = change.volume();
        if (!volume.orders().has(VerifyReplica.class, replica.id())) {
            change.order(replica.node(), new VerifyReplica(volume.id(), volume.epoch(), replica.id(), volume.size()));
        }
    }

    public static void recover(VolumeChange change, ReplicaId replica) {
        Volume volume = change.volume();
        boolean ending = volume.attachment().filter(Attachment::isEnding).isPresent();
        if (volume.replicas().faulted()
                && volume.replicas().isInSync(replica)
                && !ending
                && !volume.permit().isOpen()) {
            change.lead(new VolumeRecovered(replica));
        }
    }

    /** A replica whose server restarted still has every flushed write. One that is missing or unreadable does not. */
    public static Fault faultOf(ReplicaId replica, Outcome outcome) {
        if (!(outcome instanceof Outcome.Failed failed)) {
            return new Fault(replica, Fault.Cause.UNREACHABLE, "Unexpected answer " + outcome);
        }
        Fault.Cause cause =
                switch (failed.code()) {
                    case STALE, LOST, LOST_WRITES, FRONTEND_LOST, WRITTEN, NO_BACKUP, TARGET_FAILED ->
                        Fault.Cause.UNREACHABLE;
                    case WRONG_IDENTITY, MISSING, DIFFERS, ERROR -> Fault.Cause.IO_ERROR;
                };
        return new Fault(replica, cause, failed.detail());
    }

    static Reason frontendLost(VolumeChange change, Attachment attachment) {
        return change.reason(
                Reason.Code.ATTACHMENT_LOST, "The frontend on " + attachment.node() + " has died, or hangs.");
    }

    public static RefusedException faulted(Volume volume) {
        if (volume.permit().isOpen()) {
            return RefusalCode.VOLUME_FAULTED.exception(
                    "No replica of " + volume.name() + " is known to have every write. " + PermitRules.doubt(volume),
                    "Bring back another of its nodes; the volume then recovers by itself. Failing that, salvage a replica.");
        }
        String nodes = volume.replicas().inSync().stream()
                .map(replica -> replica.node().toString())
                .collect(Collectors.joining(" or "));
        return RefusalCode.VOLUME_FAULTED.exception(
                "No in-sync replica of " + volume.name() + " can be used.",
                nodes.isEmpty()
                        ? "Its last one went with a removed node. Salvage an older replica, or delete the volume."
                        : "Bring back " + nodes
                                + "; the volume then recovers by itself. If it is there, 'holdfast node get' says what is wrong with its files.");
    }

    private static List<Fault> damageIn(List<Fault> faults) {
        return faults.stream()
                .filter(fault -> fault.cause() == Fault.Cause.IO_ERROR)
                .map(Fault::undated)
                .toList();
    }

    private static void recordFailed(VolumeChange change, Fault fault) {
        NodeRef node = change.volume().replicas().get(fault.replicaId()).node();
        change.lead(new ReplicaFailed(fault.replicaId(), node, fault.cause(), fault.detail(), fault.droppedAt()));
    }

    /** Stops the operation whose order a node could not carry out. */
    public static void orderFailed(VolumeChange change, Operation operation, NodeRef node, Outcome outcome) {
        String detail = outcome instanceof Outcome.Failed failed ? failed.detail() : "unexpected answer " + outcome;
        Reason.Code code =
                outcome instanceof Outcome.Failed failed ? failed.code().reason() : Reason.Code.ORDER_FAILED;
        change.stop(operation, change.reason(code, node + ": " + detail));
        if (outcome instanceof Outcome.Failed failed) {
            dropDamaged(change, failed.faults());
        }
    }

    /** Has the members resynchronised. The first is the source, which wins a tie. */
    public static void requireResync(VolumeChange change) {
        List<ReplicaId> members =
                change.volume().replicas().inSync().stream().map(Replica::id).toList();
        change.emit(new ResyncRequired(members.get(0), members.subList(1, members.size())));
    }

    /** Takes a replica back into the set, because it turned out to be needed before it missed anything. */
    public static void reinstate(VolumeChange change, Replica replica, Reason reason) {
        change.volume()
                .operations()
                .removalOf(replica.id())
                .ifPresent(removal -> Abandonment.abandon(change, removal, OperationState.FAILED, reason));
        change.emit(new ReplicaReinstated(replica.id(), replica.node()));
        // The work on the layers so far has passed this replica by.
        Abandonment.stopAll(change, operation -> operation.reshapes() && !operation.isQueued(), change.overtaken());
        DetachRules.memberReturned(change, replica);
    }
}
