package dev.holdfast.aggregates.cluster.upgrade;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.membership.RemovalRules;
import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeCompleted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeFinalised;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeFinished;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradePaused;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.upgrade.Upgrade;
import java.util.List;
import java.util.Optional;

/** The steps of an upgrade: check every node's release, then one node at a time, with a gate before the next. */
public final class UpgradeSteps {
    private UpgradeSteps() {}

    static void begin(ClusterChange change, OperationId id) {
        Upgrade upgrade = change.state().upgrade(id);
        if (upgrade.inPlace()) {
            change.step(
                    id,
                    Step.CHECK_RELEASES,
                    change.state().pendingIn(upgrade),
                    new NodeOrder.CheckRelease(upgrade.plan().version()));
        } else {
            change.step(id, Step.AWAIT_HEALTH);
        }
    }

    public static void advance(ClusterChange change, ClusterOperation work, List<NodeId> up) {
        Upgrade upgrade = change.state().upgrade(work.id());
        OperationId id = work.id();
        NodeRef node = upgrade.current();
        boolean present = node != null && change.state().members().contains(node);
        if (!upgrade.goesForward() || !change.state().awaited(work).isEmpty()) {
            return;
        }
        Optional<String> failure = work.failure();
        if (failure.isPresent()) {
            RollbackRules.automatically(change, work, Reason.Code.ORDER_FAILED, failure.get(), up);
        } else if (work.step() == Step.REPLACE_NODE) {
            replaced(change, upgrade, requireNonNull(node), present);
        } else if (node == null) {
            next(change, upgrade);
        } else if (!present) {
            gone(change, upgrade, node);
        } else {
            switch (requireNonNull(work.step())) {
                case SWITCH_AGENT -> change.step(id, Step.REPLACE_ENGINES);
                case REPLACE_ENGINES -> change.step(id, Step.AWAIT_HEALTH);
                case AWAIT_HEALTH ->
                    change.step(
                            id,
                            Step.SETTLE_RELEASE,
                            List.of(node),
                            new NodeOrder.SettleRelease(upgrade.plan().version()));
                case SETTLE_RELEASE -> {
                    change.emit(
                            id,
                            node,
                            new UpgradeNodeFinished(id, node, upgrade.plan().version()));
                    next(change, upgrade);
                }
                default -> next(change, upgrade);
            }
        }
    }

    /** A removal that failed or was cancelled pauses the upgrade, and a resume tries that node again. */
    private static void replaced(ClusterChange change, Upgrade upgrade, NodeRef node, boolean present) {
        OperationId id = upgrade.id();
        if (!present) {
            gone(change, upgrade, node);
        } else if (change.state().removalOf(node.id()).isEmpty()) {
            if (upgrade.state() == Upgrade.State.RUNNING) {
                change.emit(id, new UpgradePaused(id));
            }
            change.step(id, Step.AWAIT_RESUME);
        }
    }

    /** Its volumes may be a replica short now, so the gate comes before the next node. */
    private static void gone(ClusterChange change, Upgrade upgrade, NodeRef node) {
        change.emit(
                upgrade.id(),
                node,
                new UpgradeNodeFinished(upgrade.id(), node, upgrade.plan().version()));
        change.step(upgrade.id(), Step.AWAIT_HEALTH);
    }

    private static void next(ClusterChange change, Upgrade upgrade) {
        OperationId id = upgrade.id();
        Step step = change.work(id).step();
        NodeRef node = change.state().pendingIn(upgrade).stream().findFirst().orElse(null);
        if (node == null) {
            change.emit(id, new UpgradeCompleted(id));
            if (!upgrade.inPlace()) {
                // The old nodes are gone, so there is nothing to go back to.
                change.emit(id, new UpgradeFinalised(id));
            }
            change.succeed(id);
        } else if (upgrade.state() == Upgrade.State.PAUSED) {
            if (step != Step.AWAIT_RESUME) {
                change.step(id, Step.AWAIT_RESUME);
            }
        } else if (step == Step.AWAIT_RESUME && upgrade.current() == null) {
            // Much may have happened during a pause, and a change of the members may still be going on.
            if (!upgrade.inPlace() || change.state().membershipChanges().isEmpty()) {
                change.step(id, Step.AWAIT_HEALTH);
            }
        } else {
            take(change, upgrade, node);
        }
    }

    private static void take(ClusterChange change, Upgrade upgrade, NodeRef node) {
        OperationId id = upgrade.id();
        change.emit(id, node, new UpgradeNodeStarted(id, node, upgrade.plan().version()));
        if (upgrade.inPlace()) {
            change.step(
                    id,
                    Step.SWITCH_AGENT,
                    List.of(node),
                    new NodeOrder.SwitchRelease(upgrade.plan().version()));
            return;
        }
        change.step(id, Step.REPLACE_NODE);
        if (change.state().removalOf(node.id()).isEmpty()) {
            RemovalRules.begin(
                    change,
                    change.spawn(id, OperationKind.REMOVE_NODE, node),
                    new NodeRemovalRequested(node, List.of(), true, null));
        }
    }
}
