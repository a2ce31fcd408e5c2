package dev.holdfast.aggregates.cluster.upgrade;

import dev.holdfast.aggregates.cluster.membership.RemovalRules;
import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.Installation;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.OfferUninstall;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.ClusterEvent.UninstallOffered;
import dev.holdfast.commands.event.ClusterEvent.UninstallStarted;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingConfig;
import java.util.List;
import java.util.Optional;

/** The one way to destroy everything. It takes a confirmation that is fresh, unused, and for exactly what there is now. */
public final class UninstallRules {
    private static final String ASK =
            "Run 'holdfast uninstall' for a new confirmation, which lists what would be destroyed.";

    private UninstallRules() {}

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
        change.refuseDuring(work -> work.kind() != OperationKind.UNINSTALL);
        Optional<ClusterOperation> running = change.state().work(OperationKind.UNINSTALL);
        OperationId id = running.map(ClusterOperation::id).orElseGet(() -> change.start(OperationKind.UNINSTALL, null));
        change.emit(id, new UninstallStarted(command.volumeIds()));
        if (running.isEmpty()) {
            change.step(id, Step.DELETE_VOLUMES);
        }
        return new Reply.Accepted(id);
    }

    public static void advance(ClusterChange change, ClusterOperation work) {
        Ring ring = change.state().ring();
        List<NodeRef> members = change.state().members();
        if (work.step() == Step.DELETE_VOLUMES && ring != null) {
            RingConfig empty =
                    new RingConfig(ring.config().name(), ring.config().configVersion() + 1, List.of());
            change.emit(work.id(), new RingChanged(empty));
            change.step(work.id(), Step.WIPE_LEAVER, members, new NodeOrder.LeaveRing(empty));
        } else if (work.step() != Step.DROP_MEMBER) {
            change.step(work.id(), Step.DROP_MEMBER);
        } else {
            members.forEach(node -> RemovalRules.drop(change, work.id(), node));
            change.succeed(work.id());
        }
    }

    private static RefusedException refuse(String detail) {
        return RefusalCode.CONFIRMATION_REQUIRED.because(detail, ASK).exception();
    }
}
