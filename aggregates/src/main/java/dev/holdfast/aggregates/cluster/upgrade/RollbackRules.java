package dev.holdfast.aggregates.cluster.upgrade;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.StepRules;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.decision.Recoveries;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.UpgradeEvent.RollbackStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeFinished;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeRolledBack;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.upgrade.Upgrade;
import java.util.List;
import java.util.Optional;

/** Taking the nodes back to their first versions, newest change first. An absent node is left for last. */
public final class RollbackRules implements StepRules {
    static Reply request(ClusterChange change, Upgrade upgrade) {
        if (upgrade.state() == Upgrade.State.ROLLED_BACK) {
            return change.atOnce(OperationKind.ROLLBACK, List.of());
        } else if (!upgrade.open()) {
            throw UpgradeRules.over(upgrade, "A finalised upgrade cannot be rolled back.");
        }
        Optional<ClusterOperation> running = change.state().operation(OperationKind.ROLLBACK);
        if (running.isPresent()) {
            return new Reply.Accepted(running.get().id());
        }
        change.state().installation().requireActive();
        OperationId id = change.start(OperationKind.ROLLBACK, null);
        start(change, id, upgrade, change.reason(id, Reason.Code.CANCELLED, "It was rolled back on request."));
        return new Reply.Accepted(id);
    }

    /** An upgrade that a recovery finds under way may have left a node on trial, and this is what ends the trial. */
    public static void afterRecovery(ClusterChange change, OperationId recovery) {
        change.state()
                .latestUpgrade()
                .filter(Upgrade::underWay)
                .ifPresent(upgrade -> start(
                        change,
                        change.spawn(recovery, OperationKind.ROLLBACK, null),
                        upgrade,
                        Recoveries.cutShort(change.operation(recovery).lastEvent())));
    }

    static void start(ClusterChange change, OperationId id, Upgrade upgrade, Reason reason) {
        change.emit(id, new RollbackStarted(upgrade.id(), reason));
        if (change.state().operation(upgrade.id()).isPresent()) {
            change.cancelOrders(upgrade.id());
            change.emit(upgrade.id(), new OperationAbandoned(upgrade.id(), OperationState.COMPENSATED, reason));
        }
        if (!upgrade.inPlace()) {
            Optional.ofNullable(upgrade.current())
                    .flatMap(node -> change.state().removalOf(node.id()))
                    .filter(removal -> !removal.holdsRing())
                    .ifPresent(removal -> change.end(
                            removal.id(),
                            OperationState.COMPENSATED,
                            change.reason(id, Reason.Code.OVERTAKEN, "Overtaken by a rollback.")));
        }
    }

    /** A node that is away is left without its answer only for one that is up. */
    @Override
    public boolean isDone(ClusterState state, ClusterOperation operation, List<NodeId> up) {
        Upgrade upgrade = state.latestUpgrade().orElseThrow();
        return state.awaited(operation).isEmpty()
                || (!up.contains(requireNonNull(upgrade.current()).id())
                        && state.toRollBack(upgrade).stream().anyMatch(other -> up.contains(other.id())));
    }

    @Override
    public void conclude(ClusterChange change, ClusterOperation operation) {
        Upgrade upgrade = change.state().latestUpgrade().orElseThrow();
        if (!hasAnswered(change.state(), operation, upgrade)) {
            return;
        }
        NodeRef node = requireNonNull(upgrade.current());
        Optional<String> failure = operation.failure();
        if (failure.isPresent()) {
            Reason reason = change.reason(
                    operation.id(), Reason.Code.ORDER_FAILED, failure.get() + " Mend that, and roll back again.");
            change.end(operation.id(), OperationState.FAILED, reason);
            change.state()
                    .operation(upgrade.id())
                    .ifPresent(forward -> change.end(forward.id(), OperationState.FAILED, reason));
        } else if (operation.step() == Step.SETTLE_RELEASE) {
            change.emit(operation.id(), node, new UpgradeNodeFinished(upgrade.id(), node, upgrade.goalOf(node)));
        }
    }

    @Override
    public void begin(ClusterChange change, ClusterOperation operation, Step step, List<NodeId> up) {
        Upgrade upgrade = change.state().latestUpgrade().orElseThrow();
        change.require(upgrade.state() == Upgrade.State.ROLLING_BACK);
        if (step == Step.SWITCH_AGENT) {
            List<NodeRef> left = change.state().toRollBack(upgrade);
            change.require(!left.isEmpty());
            NodeRef node = left.stream()
                    .filter(each -> up.contains(each.id()))
                    .reduce((earlier, later) -> later)
                    .orElse(left.get(left.size() - 1));
            change.emit(operation.id(), node, new UpgradeNodeStarted(upgrade.id(), node, upgrade.goalOf(node)));
            change.step(operation.id(), step, List.of(node), new NodeOrder.SwitchRelease(upgrade.goalOf(node)));
            return;
        }
        // The old server of a node that was away may still serve volumes, and must not be stopped.
        NodeRef node = requireNonNull(upgrade.current());
        change.require(hasAnswered(change.state(), operation, upgrade) && up.contains(node.id()));
        switch (step) {
            case REPLACE_ENGINES -> change.step(operation.id(), step);
            case SETTLE_RELEASE ->
                change.step(operation.id(), step, List.of(node), new NodeOrder.SettleRelease(upgrade.goalOf(node)));
            default -> throw new IllegalArgumentException(step + " is no step of a rollback");
        }
    }

    @Override
    public void finish(ClusterChange change, ClusterOperation operation) {
        Upgrade upgrade = change.state().latestUpgrade().orElseThrow();
        change.require(change.state().toRollBack(upgrade).isEmpty());
        change.emit(operation.id(), new UpgradeRolledBack(upgrade.id()));
        change.state().operation(upgrade.id()).ifPresent(forward -> change.conclude(forward.id()));
        change.succeed(operation.id());
    }

    private static boolean hasAnswered(ClusterState state, ClusterOperation operation, Upgrade upgrade) {
        return state.hasMemberUnderWay(upgrade) && state.awaited(operation).isEmpty();
    }
}
