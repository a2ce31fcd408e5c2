package dev.holdfast.aggregates.volume.repair;

import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.ReplicaLayers;
import dev.holdfast.aggregates.volume.state.ReplicaSet;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.SalvageVolume;
import dev.holdfast.commands.event.SnapshotEvent.LayoutSalvaged;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.SnapshotName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Going on from an out-of-date replica when the in-sync ones are gone. It loses writes, so only a user can ask for it. */
public final class SalvageRules {
    private SalvageRules() {}

    public static Reply salvage(VolumeChange change, SalvageVolume command) {
        Volume volume = change.volume();
        ReplicaSet replicas = volume.replicas();
        Replica chosen = ReplicaRemovalRules.existing(volume, command.replicaId());
        if (chosen.isInSync() && !replicas.faulted()) {
            return change.atOnce(OperationKind.SALVAGE, List.of());
        }
        Conflicts.refuseIfBusy(volume, OperationKind.SALVAGE);
        boolean unfit = hasFailedItsCheck(volume, chosen);
        boolean unconfirmed =
                unfit && volume.permit().isOpen() && !volume.layering().found().containsKey(chosen.id());
        Epoch lastInSync = unfit ? volume.epoch() : chosen.lastInSync();
        if (!replicas.faulted()) {
            throw refuse(
                    volume.name() + " is not faulted.",
                    "Use its in-sync replicas. If their nodes are gone, an attach finds that out.");
        } else if (!(unfit || chosen.standing() == Replica.Standing.FAILED) || lastInSync == null) {
            throw refuse(
                    chosen.id() + " is not a failed replica that was once whole.",
                    "Choose a failed replica that was in sync, or one whose node has found its files changed. A partial copy cannot be salvaged.");
        } else if (unfit && !unconfirmed && !volume.layering().found().containsKey(chosen.id())) {
            throw refuse(
                    chosen.node() + " cannot read the files of " + chosen.id() + ", so there is nothing to go on from.",
                    "Bring its disk back, and the volume recovers by itself. Failing that, salvage another replica.");
        }
        List<Replica> givenUp = replicas.inSync().stream()
                .filter(other -> !other.equals(chosen))
                .toList();
        Optional<LayoutSalvaged> layout = unconfirmed ? Optional.empty() : layoutOf(volume, chosen);
        String nodes =
                givenUp.stream().map(replica -> replica.node().toString()).collect(Collectors.joining(", "));
        String loss = (unconfirmed
                        ? "The writes that the last engine took after it went on without " + chosen.id() + " on "
                                + chosen.node() + ", if it did."
                        : missingFrom(volume, chosen, unfit, lastInSync))
                + (givenUp.isEmpty()
                        ? ""
                        : (unfit ? " The replicas on " : " The newer replicas on ") + nodes + " are given up.")
                + layout.map(older -> lossOf(volume, older)).orElse("");
        if (!command.acceptLoss()) {
            throw RefusalCode.LOSS_NOT_ACCEPTED.exception(
                    "This may lose: " + loss,
                    "Make sure that no old client still runs, then repeat it with acceptLoss.");
        }
        OperationId id = change.start(OperationKind.SALVAGE);
        change.lead(new VolumeSalvaged(
                chosen.id(),
                chosen.node(),
                lastInSync,
                givenUp.stream().map(Replica::id).toList(),
                loss));
        layout.ifPresent(change::emit);
        change.succeed(id);
        return new Reply.Accepted(id);
    }

    private static String missingFrom(Volume volume, Replica chosen, boolean unfit, Epoch lastInSync) {
        if (unfit) {
            return "Every write and snapshot that the files of " + chosen.id() + " on " + chosen.node()
                    + " lack. They are not as Holdfast left them.";
        }
        return "Every write since " + chosen.id() + " on " + chosen.node() + " failed in epoch " + lastInSync
                + " (the volume is now in epoch "
                + volume.epoch() + "), and its unflushed writes before that."
                + (volume.layering().isPartlyCaughtUp(chosen.id())
                        ? " It had begun to catch up, so it may hold a mix of old and new blocks, which a file system has to check."
                        : "");
    }

    /** Each member of a faulted volume is checked, and one that passes ends the fault. So one that has answered has failed. */
    private static boolean hasFailedItsCheck(Volume volume, Replica replica) {
        return replica.isInSync() && !volume.orders().has(Order.VerifyReplica.class, replica.id());
    }

    /** Empty if the replica has the volume's size and snapshots, as far as is known. */
    private static Optional<LayoutSalvaged> layoutOf(Volume volume, Replica replica) {
        ReplicaLayers.Left left =
                volume.layering().heldBy(replica.id(), volume.layout()).orElse(null);
        if (left == null) {
            return Optional.empty();
        }
        List<SnapshotId> kept = left.snapshots().stream()
                .filter(then -> then.is(SnapshotState.READY)
                        && volume.layout()
                                .find(then.id())
                                .filter(now -> now.is(SnapshotState.READY))
                                .isPresent())
                .map(Snapshot::id)
                .toList();
        List<Snapshot> leftovers = left.snapshots().stream()
                .filter(then -> !kept.contains(then.id()))
                .map(Snapshot::deleting)
                .toList();
        boolean same = left.shape().equals(volume.shape())
                && leftovers.isEmpty()
                && kept.size() == volume.layout().snapshots().size();
        return same ? Optional.empty() : Optional.of(new LayoutSalvaged(left.shape(), kept, leftovers));
    }

    private static String lossOf(Volume volume, LayoutSalvaged layout) {
        List<SnapshotName> lost = volume.layout().in(SnapshotState.READY).stream()
                .filter(snapshot -> !layout.kept().contains(snapshot.id()))
                .map(Snapshot::name)
                .toList();
        return (lost.isEmpty() ? "" : " It lacks the snapshots " + lost + ".")
                + (layout.shape().sizeBytes().equals(volume.size())
                        ? ""
                        : " The volume goes back to " + layout.shape().sizeBytes() + ".");
    }

    private static RefusedException refuse(String detail, String hint) {
        return RefusalCode.NOT_SALVAGEABLE.exception(detail, hint);
    }
}
