package dev.holdfast.aggregates.cluster.upgrade;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.StepRules;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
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
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Version;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps of an upgrade. No node is taken while the upgrade is paused, or before the last one is finished with. */
public final class UpgradeSteps implements StepRules {
    @Override
    public boolean isDone(ClusterState state, ClusterOperation operation, List<NodeId> up) {
        Upgrade upgrade = state.upgrade(operation.id());
        if (operation.step() == Step.AWAIT_RESUME) {
            // A change of the members that began during the pause may still be going on.
            return upgrade.state() == Upgrade.State.RUNNING
                    && (!upgrade.inPlace() || state.membershipChanges().isEmpty());
        }
        return operation.step() == Step.REPLACE_NODE
                ? state.removalOf(requireNonNull(upgrade.current()).id()).isEmpty()
                : upgrade.goesForward() && state.awaited(operation).isEmpty();
    }

    @Override
    public void conclude(ClusterChange change, ClusterOperation operation) {
        Upgrade upgrade = change.state().upgrade(operation.id());
        Optional<String> failure = operation.failure();
        if (failure.isPresent()) {
            undoAll(change, operation, change.reason(operation.id(), Reason.Code.ORDER_FAILED, failure.get()));
        } else if (operation.step() == Step.SETTLE_RELEASE && change.state().hasMemberUnderWay(upgrade)) {
            finishNode(change, upgrade);
        } else if (operation.step() == Step.REPLACE_NODE
                && change.state().hasMemberUnderWay(upgrade)
                && upgrade.state() == Upgrade.State.RUNNING) {
            // Its removal failed or was cancelled. A resume tries that node again.
            change.emit(operation.id(), new UpgradePaused(operation.id()));
        }
    }

    @Override
    public void begin(ClusterChange change, ClusterOperation operation, Step step, List<NodeId> up) {
        OperationId id = operation.id();
        Upgrade upgrade = change.state().upgrade(id);
        Version version = upgrade.plan().version();
        change.require(upgrade.goesForward());
        switch (step) {
            case CHECK_RELEASES ->
                change.step(id, step, change.state().pendingIn(upgrade), new NodeOrder.CheckRelease(version));
            case SWITCH_AGENT -> {
                change.require(upgrade.current() == null);
                change.step(id, step, List.of(takeNode(change, upgrade)), new NodeOrder.SwitchRelease(version));
            }
            case REPLACE_NODE -> {
                NodeRef node = takeNode(change, upgrade);
                change.step(id, step);
                if (change.state().removalOf(node.id()).isEmpty()) {
                    OperationId removal = change.spawn(id, OperationKind.REMOVE_NODE, node);
                    change.emit(removal, node, new NodeRemovalRequested(node, List.of(), true, null));
                }
            }
            case AWAIT_HEALTH -> {
                if (upgrade.current() != null && !change.state().hasMemberUnderWay(upgrade)) {
                    finishNode(change, upgrade);
                }
                change.step(id, step);
            }
            case SETTLE_RELEASE -> {
                change.require(change.state().hasMemberUnderWay(upgrade));
                change.step(id, step, List.of(requireNonNull(upgrade.current())), new NodeOrder.SettleRelease(version));
            }
            case REPLACE_ENGINES, AWAIT_RESUME -> change.step(id, step);
            default -> throw new IllegalArgumentException(step + " is no step of an upgrade");
        }
    }

    @Override
    public void finish(ClusterChange change, ClusterOperation operation) {
        Upgrade upgrade = change.state().upgrade(operation.id());
        change.require(upgrade.goesForward()
                && upgrade.current() == null
                && change.state().pendingIn(upgrade).isEmpty());
        change.emit(operation.id(), new UpgradeCompleted(operation.id()));
        if (!upgrade.inPlace()) {
            // The old nodes are gone, so there is nothing to go back to.
            change.emit(operation.id(), new UpgradeFinalised(operation.id()));
        }
        change.succeed(operation.id());
    }

    @Override
    public Map<Undo, Undoing> undoings() {
        return Map.of(Undo.ROLL_BACK, (change, operation, reason) -> {
            OperationId rollback = change.spawn(operation.id(), OperationKind.ROLLBACK, null);
            RollbackRules.start(change, rollback, change.state().upgrade(operation.id()), reason);
        });
    }

    private static NodeRef takeNode(ClusterChange change, Upgrade upgrade) {
        List<NodeRef> pending = change.state().pendingIn(upgrade);
        change.require(upgrade.state() == Upgrade.State.RUNNING && !pending.isEmpty());
        NodeRef node = pending.get(0);
        change.require(upgrade.current() == null || node.equals(upgrade.current()));
        Version version = upgrade.plan().version();
        change.emit(upgrade.id(), node, new UpgradeNodeStarted(upgrade.id(), node, version));
        return node;
    }

    private static void finishNode(ClusterChange change, Upgrade upgrade) {
        NodeRef node = requireNonNull(upgrade.current());
        Version version = upgrade.plan().version();
        change.emit(upgrade.id(), node, new UpgradeNodeFinished(upgrade.id(), node, version));
    }
}
