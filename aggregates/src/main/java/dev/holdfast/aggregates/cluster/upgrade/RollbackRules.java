package dev.holdfast.aggregates.cluster.upgrade;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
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
import java.util.stream.Stream;

/**
 * Taking the nodes back to their first versions, newest change first, by the same orders that brought them forward.
 * It has no health gate, since ill health is the usual reason for it, and it leaves an absent node for last.
 */
public final class RollbackRules {
    private RollbackRules() {}

    static Reply request(ClusterChange change, Upgrade upgrade, List<NodeId> up) {
        if (upgrade.state() == Upgrade.State.ROLLED_BACK) {
            return change.atOnce(OperationKind.ROLLBACK, List.of());
        } else if (!upgrade.open()) {
            throw UpgradeRules.over(upgrade, "A finalised upgrade cannot be rolled back.");
        }
        Optional<ClusterOperation> running = change.state().work(OperationKind.ROLLBACK);
        if (running.isPresent()) {
            return new Reply.Accepted(running.get().id());
        }
        change.state().installation().requireActive();
        OperationId id = change.start(OperationKind.ROLLBACK, null);
        begin(change, id, upgrade, change.reason(id, Reason.Code.CANCELLED, "It was rolled back on request."), up);
        return new Reply.Accepted(id);
    }

    /** An upgrade that a recovery finds under way may have left a node on trial, and this is what ends the trial. */
    public static void afterRecovery(ClusterChange change, OperationId recovery, List<NodeId> up) {
        change.state()
                .latestUpgrade()
                .filter(Upgrade::underWay)
                .ifPresent(upgrade -> begin(
                        change,
                        change.spawn(recovery, OperationKind.ROLLBACK, null),
                        upgrade,
                        Recoveries.cutShort(change.work(recovery).lastEvent()),
                        up));
    }

    static void automatically(
            ClusterChange change, ClusterOperation upgrade, Reason.Code code, String detail, List<NodeId> up) {
        Reason reason = change.reason(upgrade.id(), code, detail);
        begin(
                change,
                change.spawn(upgrade.id(), OperationKind.ROLLBACK, null),
                change.state().upgrade(upgrade.id()),
                reason,
                up);
    }

    private static void begin(ClusterChange change, OperationId id, Upgrade upgrade, Reason reason, List<NodeId> up) {
        change.emit(id, new RollbackStarted(upgrade.id(), reason));
        if (change.state().work(upgrade.id()).isPresent()) {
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
        next(change, id, up);
    }

    public static void advance(ClusterChange change, ClusterOperation work, List<NodeId> up) {
        Upgrade upgrade = change.state().latestUpgrade().orElseThrow();
        NodeRef node = requireNonNull(upgrade.current());
        Optional<String> failure = work.failure();
        if (!change.state().members().contains(node)
                || !change.state().awaited(work).isEmpty()) {
            if (!change.state().members().contains(node)
                    || (!up.contains(node.id())
                            && left(change.state(), upgrade).stream().anyMatch(other -> up.contains(other.id())))) {
                next(change, work.id(), up);
            }
        } else if (failure.isPresent()) {
            Reason reason = change.reason(
                    work.id(), Reason.Code.ORDER_FAILED, failure.get() + " Mend that, and roll back again.");
            change.end(work.id(), OperationState.FAILED, reason);
            change.state()
                    .work(upgrade.id())
                    .ifPresent(forward -> change.end(forward.id(), OperationState.FAILED, reason));
        } else if (work.step() == Step.SWITCH_AGENT) {
            change.step(work.id(), Step.REPLACE_ENGINES);
        } else if (work.step() == Step.REPLACE_ENGINES && !up.contains(node.id())) {
            // Its engines may not have moved, so its turn starts over.
            next(change, work.id(), up);
        } else if (work.step() == Step.REPLACE_ENGINES) {
            change.step(
                    work.id(), Step.SETTLE_RELEASE, List.of(node), new NodeOrder.SettleRelease(upgrade.goalOf(node)));
        } else {
            change.emit(work.id(), node, new UpgradeNodeFinished(upgrade.id(), node, upgrade.goalOf(node)));
            next(change, work.id(), up);
        }
    }

    private static void next(ClusterChange change, OperationId id, List<NodeId> up) {
        Upgrade upgrade = change.state().latestUpgrade().orElseThrow();
        List<NodeRef> left = left(change.state(), upgrade);
        NodeRef node = Stream.concat(left.stream(), left.stream().filter(each -> up.contains(each.id())))
                .reduce((earlier, later) -> later)
                .orElse(null);
        if (node == null) {
            change.emit(id, new UpgradeRolledBack(upgrade.id()));
            change.state().work(upgrade.id()).ifPresent(forward -> change.conclude(forward.id()));
            change.succeed(id);
        } else {
            change.emit(id, node, new UpgradeNodeStarted(upgrade.id(), node, upgrade.goalOf(node)));
            change.step(id, Step.SWITCH_AGENT, List.of(node), new NodeOrder.SwitchRelease(upgrade.goalOf(node)));
        }
    }

    private static List<NodeRef> left(ClusterState state, Upgrade upgrade) {
        return upgrade.inPlace()
                ? upgrade.changed().stream().filter(state.members()::contains).toList()
                : List.of();
    }
}
