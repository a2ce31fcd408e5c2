package dev.holdfast.aggregates.cluster.upgrade;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.membership.RemovalRules;
import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.ClusterConflicts;
import dev.holdfast.aggregates.cluster.operation.StepRules;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.Installation;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.OfferUninstall;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.ClusterEvent.UninstallOffered;
import dev.holdfast.commands.event.ClusterEvent.UninstallStarted;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.ring.RingConfig;
import java.util.List;
import java.util.Optional;

/** The one way to destroy everything. It takes a confirmation that is fresh, unused, and for exactly what there is now. */
public final class UninstallRules implements StepRules {
    private static final String ASK =
            "Run 'holdfast uninstall' for a new confirmation, which lists what would be destroyed.";

    public static void offer(ClusterChange change, OfferUninstall command) {
        change.state().refuseDuringUpgrade();
        change.emit(
                (NodeRef) null, new UninstallOffered(command.confirmationHash(), command.scope(), command.expiresAt()));
    }

    public static Reply confirm(ClusterChange change, ClusterCommand.Uninstall command) {
        change.state().refuseDuringUpgrade();
        Installation installation = change.state().installation();
        UninstallOffered offer = installation.offer();
        if (offer == null || !offer.confirmationHash().equals(command.confirmationHash())) {
            throw refuse(
                    "That is not the open confirmation. It may have been used, replaced by a newer one, or voided by an upgrade.");
        } else if (!command.now().isBefore(offer.expiresAt())) {
            throw refuse("The confirmation expired at " + offer.expiresAt() + ".");
        } else if (!offer.scope().equals(command.scope())) {
            throw refuse("The volumes or the version have changed since the confirmation was given.");
        }
        ClusterConflicts.refuseIfBusy(change.state(), OperationKind.UNINSTALL);
        Optional<ClusterOperation> running = change.state().operation(OperationKind.UNINSTALL);
        OperationId id = running.map(ClusterOperation::id).orElseGet(() -> change.start(OperationKind.UNINSTALL, null));
        change.emit(id, new UninstallStarted(command.volumeIds()));

        return new Reply.Accepted(id);
    }

    public static void requireDoomed(ClusterChange change, VolumeId volume) {
        if (change.state()
                        .operation(OperationKind.UNINSTALL)
                        .filter(running -> running.verdict() == null)
                        .isEmpty()
                || !change.state().installation().doomed().contains(volume)) {
            throw refuse("No uninstall is running that was confirmed for " + volume + ".");
        }
    }

    @Override
    public void begin(ClusterChange change, ClusterOperation operation, Step step, List<NodeId> up) {
        if (step == Step.WIPE_LEAVER) {
            RingConfig config = requireNonNull(change.state().ring()).config();
            RingConfig empty = new RingConfig(config.name(), config.configVersion() + 1, List.of());
            change.emit(operation.id(), new RingChanged(empty));
            change.step(operation.id(), step, change.state().members(), new NodeOrder.LeaveRing(empty));
        } else {
            change.step(operation.id(), step);
        }
    }

    @Override
    public void conclude(ClusterChange change, ClusterOperation operation) {
        if (operation.step() == Step.DROP_MEMBER) {
            change.state().members().forEach(node -> RemovalRules.drop(change, operation.id(), node));
        }
    }

    private static RefusedException refuse(String detail) {
        return RefusalCode.CONFIRMATION_REQUIRED.exception(detail, ASK);
    }
}
