package dev.holdfast.aggregates.volume.repair;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.attachment.ReconfigureRules;
import dev.holdfast.aggregates.volume.attachment.RepairEngineRules;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.ScrubVolume;
import dev.holdfast.commands.VolumeCommand.StartScrub;
import dev.holdfast.commands.event.ScrubEvent;
import dev.holdfast.commands.event.ScrubEvent.DamageSuspected;
import dev.holdfast.commands.event.ScrubEvent.DisputesChanged;
import dev.holdfast.commands.event.ScrubEvent.ScrubRequested;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.scrub.Disputes;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.ByteRanges;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.LocalLimits;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import java.util.Optional;

/**
 * Starting a scrub, and keeping it out of the way. No operation waits for a scrub. It gives up its round, and a detached volume's engine, as soon
 * as another needs the volume, and takes the round again afterwards.
 */
public final class ScrubRules {
    /** An engine that dies in every round must not be started for ever. */
    private static final int MOST_ATTEMPTS = 32;

    private ScrubRules() {}

    /** It starts from the beginning, and so takes the place of a scheduled scrub, or of one with another preference. */
    public static Reply scrub(VolumeChange change, ScrubVolume command) {
        Volume volume = change.volume();
        if (volume.isLocal()) {
            throw LocalLimits.noScrub(volume.name());
        }
        Conflicts.refuseIfBusy(volume, OperationKind.SCRUB);
        if (volume.replicas().faulted()) {
            throw FailureRules.faulted(volume);
        }
        ScrubRequested request = new ScrubRequested(
                false, Size.ZERO, 0, command.prefer() == null ? null : member(volume, command.prefer()));
        Optional<Operation> running = running(volume);
        if (running.isPresent() && request.equals(volume.scrubbing().request())) {
            return new Reply.Accepted(running.get().id());
        }
        OperationId id = change.start(OperationKind.SCRUB);
        running.ifPresent(other -> change.stop(other, change.overtaken()));
        change.lead(request);
        return new Reply.Accepted(id);
    }

    public static Reply start(VolumeChange change, StartScrub command) {
        Volume volume = change.volume();
        if (volume.isLocal()
                || !RepairRules.canStart(volume, OperationKind.SCRUB)
                || volume.isShortOfReplicas()
                || running(volume).isPresent()) {
            return new Reply.Noted();
        }
        OperationId id = change.start(OperationKind.SCRUB);
        change.lead(new ScrubRequested(true, volume.scrubbing().pass().reached(), command.bytesPerSecond(), null));
        return new Reply.Accepted(id);
    }

    /** A scrub that is under way may be past the damage, so it begins again. */
    public static void suspect(VolumeChange change, SnapshotName snapshot, List<List<ReplicaId>> witnesses) {
        change.emit(new DamageSuspected(snapshot, witnesses));
        repeatRound(change);
    }

    /** All orders of a round have to be about the same snapshots. */
    public static void repeatRound(VolumeChange change) {
        running(change.volume()).ifPresent(scrub -> change.cancelOrders(open -> open.belongsTo(scrub.id())));
    }

    static boolean needsCheck(Volume volume) {
        Disputes disputes = volume.scrubbing().disputes();
        return volume.scrubbing().suspected()
                || (!disputes.copies().isEmpty()
                        && (disputes.inVolume() || !volume.layout().snapshots().isEmpty()));
    }

    /** A move waits for it, so it takes the place of a scheduled scrub, which is throttled. */
    static Reply checkCopies(VolumeChange change) {
        Volume volume = change.volume();
        boolean underWay = running(volume).isPresent()
                && !requireNonNull(volume.scrubbing().request()).scheduled();
        return underWay || !RepairRules.canStart(volume, OperationKind.SCRUB)
                ? new Reply.Noted()
                : scrub(change, new ScrubVolume(volume.id(), null, Precondition.NONE));
    }

    /** Whether a scrub has use for a detached volume's engine. */
    public static boolean needsEngine(Volume volume) {
        return running(volume).isPresent() && !mustPause(volume);
    }

    /** Pauses the scrub, or takes it to its next round. */
    public static void settle(VolumeChange change) {
        Volume volume = change.volume();
        Operation scrub = running(volume).orElse(null);
        if (scrub == null) {
            return;
        }
        if (volume.replicas().faulted()) {
            change.stop(scrub, change.reason(Reason.Code.VOLUME_FAULTED, "No in-sync replica can be used."));
        } else if (mustPause(volume)) {
            change.cancelOrders(open -> open.belongsTo(scrub.id()));
        } else if (scrub.currentStep().isPresent()
                && volume.orders().forward(scrub).isEmpty()
                && volume.size().exceeds(volume.scrubbing().pass().reached())
                && volume.isSettled()) {
            change.actFor(scrub);
            goOn(change, scrub);
        }
    }

    /** Adds to the ranges in dispute, or takes away from them. */
    static void dispute(VolumeChange change, List<ByteRange> kept, List<ByteRange> found) {
        List<ByteRange> ranges = ByteRanges.union(kept, found);
        if (!ranges.equals(change.volume().scrubbing().disputes().ranges())) {
            change.lead(new DisputesChanged(ranges));
        }
    }

    private static void goOn(VolumeChange change, Operation scrub) {
        Volume volume = change.volume();
        if (volume.scrubbing().attempts() >= MOST_ATTEMPTS) {
            change.stop(
                    scrub,
                    new Reason(
                            Reason.Code.TIMED_OUT, "It was interrupted again and again, and did not advance.", null));
            return;
        }
        change.lead(new ScrubEvent.RoundStarted(volume.scrubbing().round() + 1));
        if (volume.attachment().isEmpty()) {
            RepairEngineRules.host(change, volume.replicas().inSync().get(0).node());
        } else if (volume.isUnswitched()) {
            ReconfigureRules.reconfigure(change);
        } else {
            ScrubStep.orderHashes(change, scrub);
        }
    }

    /** A new engine ends the round by itself, and may be the scrub's own. */
    private static boolean mustPause(Volume volume) {
        return !volume.replicas().having(Replica.Standing.DIVERGED).isEmpty()
                || volume.operations().all().stream()
                        .anyMatch(other -> !other.is(OperationKind.RECONFIGURE)
                                && Conflicts.between(OperationKind.SCRUB, other.kind()) == Conflicts.Rule.WAIT);
    }

    private static Optional<Operation> running(Volume volume) {
        return volume.operations().ofKind(OperationKind.SCRUB);
    }

    private static Placement member(Volume volume, ReplicaId id) {
        if (!volume.replicas().isInSync(id)) {
            throw RefusalCode.REPLICA_NOT_FOUND.exception(
                    volume.name() + " has no in-sync replica " + id + ".",
                    "List its replicas with 'holdfast volume get " + volume.name() + "'.");
        }
        return volume.replicas().get(id).placement();
    }
}
