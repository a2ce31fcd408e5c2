package dev.holdfast.projections.audit;

import dev.holdfast.commands.event.BackupEvent;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.event.OrderEvent.OrderCancelled;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.event.RebuildEvent.RebuildCompleted;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaRejoined;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.TopLayerReplaced;
import dev.holdfast.commands.event.VolumeEvent.AttachRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeAttached;
import dev.holdfast.commands.event.VolumeEvent.VolumeCreated;
import dev.holdfast.commands.event.VolumeEvent.VolumeLost;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Order.ExportReplica;
import dev.holdfast.commands.order.Order.RejoinReplica;
import dev.holdfast.commands.order.Order.SpliceReplica;
import dev.holdfast.commands.order.Order.StartEngine;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the events of one volume have to show for P1 to P5, and for P12. It restates the promises, and shares no code with the rules that keep them. */
final class VolumePromises {
    private final BiConsumer<String, String> breach;
    private final Map<OrderId, Order> open = new HashMap<>();

    /** In the current epoch: the replicas that serve it, and those that its engine has confirmed to have taken in. */
    private final Set<ReplicaId> exported = new HashSet<>();

    private final Set<ReplicaId> takenIn = new HashSet<>();
    /** The last order on its layers that each replica has confirmed. The operations that give those take turns. */
    private final Map<ReplicaId, Order.OnLayers> confirmed = new HashMap<>();

    /** The backups that a node has said to be listed, until they are recorded. */
    private final Set<BackupId> uploaded = new HashSet<>();

    private boolean engineOrdered;

    /** The attachment whose engine may still acknowledge writes. */
    private @Nullable AttachmentId serving;

    private boolean lost;

    /** {@code breach} takes the promise, and how it was broken. */
    VolumePromises(BiConsumer<String, String> breach) {
        this.breach = breach;
    }

    void check(VolumeView before, Event event, VolumeView after) {
        if (!after.epoch().equals(before.epoch())) {
            exported.clear();
            takenIn.clear();
            engineOrdered = false;
        }
        require("P5", !after.epoch().isBefore(before.epoch()), "its epoch fell");
        if (event instanceof VolumeAdopted) {
            // The log had lost its end, so the state before says nothing about the one after.
            require("P3", before.epoch().isBefore(after.epoch()), "it was recovered without a new epoch");
            lost = false;
            return;
        }
        require(
                "P5",
                (after.state() != VolumeState.CREATING || before.state() == VolumeState.CREATING)
                        && (before.state() != VolumeState.DELETING || after.state() == VolumeState.DELETING),
                "its state moved backwards");
        lost = event instanceof VolumeLost || (lost && !(event instanceof VolumeSalvaged));
        boolean inUse = after.state() != VolumeState.CREATING && after.state() != VolumeState.DELETING && !lost;
        require(
                "P4",
                !inUse || !inSync(after).isEmpty() || (inSync(before).isEmpty() && !(event instanceof VolumeCreated)),
                "it has no in-sync replica left");

        if (event instanceof OrderIssued issued) {
            open.put(issued.orderId(), issued.order());
            issued(issued.order(), after);
        } else if (event instanceof OrderAnswered answered) {
            answered(open.remove(answered.orderId()), answered.outcome(), after);
        } else if (event instanceof OrderCancelled cancelled) {
            open.remove(cancelled.orderId());
        } else if (event instanceof RebuildCompleted completed) {
            requireTakenIn(completed.target().replicaId());
        } else if (event instanceof ReplicaRejoined rejoined) {
            requireTakenIn(rejoined.replicaId());
        } else if (event instanceof ExpansionEvent.VolumeExpanded expanded) {
            requireConfirmed(
                    after,
                    order -> order instanceof Order.PrepareExpansion prepared
                            && prepared.toBytes().equals(expanded.sizeBytes()),
                    "it was expanded");
        } else if (event instanceof SnapshotEvent.SnapshotTaken taken) {
            requireConfirmed(
                    after,
                    order -> order instanceof Order.AddLayer add
                            && add.snapshotId().equals(taken.snapshotId())
                            && add.epoch().equals(after.epoch()),
                    "a snapshot was recorded");
        } else if (event instanceof TopLayerReplaced reverted) {
            requireConfirmed(
                    after,
                    order -> order instanceof Order.Preparing prepared
                            && prepared.operationId().equals(reverted.revertId()),
                    "it was reverted");
        } else if (event instanceof BackupEvent.BackupCompleted done) {
            require("P12", uploaded.remove(done.backupId()), "a backup was recorded that no node had listed");
        } else if (event instanceof ReplicaDiscarded discarded) {
            require(
                    "P4",
                    !inUse || !inSync(before).contains(discarded.replicaId()),
                    "a replica was discarded while it was in sync");
        } else if (event instanceof AttachRequested requested) {
            VolumeView.AttachmentView old = before.attachment();
            require(
                    "P2",
                    old == null
                            || before.state() == VolumeState.DETACHING
                            || old.id().equals(requested.replaces()),
                    "a second attachment began without replacing the first");
        } else if (event instanceof VolumeAttached attached) {
            require(
                    "P2",
                    attached.attachmentId().equals(serving),
                    "an attachment was announced that is not the one whose engine was ordered");
        }
    }

    private void issued(Order order, VolumeView volume) {
        require("P3", order.volumeId().equals(volume.id()), "an order was made for another volume");
        require(
                "P3",
                order instanceof Order.ByIdentity || order.epoch().equals(volume.epoch()),
                "an order was made for another epoch");
        if (order instanceof StartEngine start) {
            List<ReplicaId> members =
                    start.replicas().stream().map(Endpoint::replicaId).toList();
            require(
                    "P1",
                    members.containsAll(inSync(volume)),
                    "an engine was ordered without a replica that is recorded as in sync");
            require("P2", !engineOrdered, "two engines were ordered in one epoch");
            require(
                    "P2",
                    exported.containsAll(members),
                    "an engine was ordered before its replicas had shut out the one before");
            engineOrdered = true;
            serving = start.attachmentId();
        } else if (order instanceof DeleteReplica delete) {
            require(
                    "P4",
                    !inSync(volume).contains(delete.replicaId()),
                    "the deletion of an in-sync replica was ordered");
        }
    }

    private void answered(@Nullable Order order, Outcome outcome, VolumeView volume) {
        require(
                "P3",
                order != null
                        && (order instanceof Order.ByIdentity
                                || order instanceof Order.UploadBackup
                                || order.epoch().equals(volume.epoch())),
                "an answer was accepted for an order that was closed, or of an older epoch");
        if (order instanceof Order.OnLayers change && !(outcome instanceof Outcome.Failed)) {
            confirmed.keySet().retainAll(inSync(volume));
            confirmed.put(change.replicaId(), change);
        } else if (order instanceof Order.UploadBackup upload && outcome instanceof Outcome.Uploaded) {
            uploaded.add(upload.backup().id());
        } else if (order instanceof ExportReplica export && outcome instanceof Outcome.Exported) {
            exported.add(export.replicaId());
        } else if ((order instanceof SpliceReplica || order instanceof RejoinReplica)
                && outcome instanceof Outcome.Done) {
            takenIn.add(((Order.Repair) order).target().replicaId());
        }
    }

    private void requireConfirmed(VolumeView volume, Predicate<Order.OnLayers> what, String outcome) {
        require(
                "P1",
                inSync(volume).stream()
                        .allMatch(replica -> Optional.ofNullable(confirmed.get(replica))
                                .filter(what)
                                .isPresent()),
                outcome + " without the answer of a replica that is recorded as in sync");
    }

    private void requireTakenIn(ReplicaId replica) {
        require(
                "P1",
                takenIn.contains(replica),
                "a replica was recorded as in sync without joining this epoch's engine");
    }

    private void require(String promise, boolean holds, String otherwise) {
        if (!holds) {
            breach.accept(promise, otherwise);
        }
    }

    private static List<ReplicaId> inSync(VolumeView volume) {
        return volume.replicas().stream()
                .filter(replica -> replica.state() == ReplicaState.IN_SYNC)
                .map(ReplicaView::id)
                .toList();
    }
}
