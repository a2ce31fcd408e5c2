package dev.holdfast.aggregates.cluster.state;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderAnswered;
import dev.holdfast.commands.event.UpgradeEvent.RollbackStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeCompleted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeFinalised;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeFinished;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradePaused;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeResumed;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeRolledBack;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeStarted;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.upgrade.Upgrade;
import java.util.List;

/** How events change an upgrade. */
final class UpgradeFold {
    private UpgradeFold() {}

    static Upgrade started(UpgradeStarted started) {
        return new Upgrade(
                started.upgradeId(), started.plan(), Upgrade.State.RUNNING, null, List.of(), List.of(), null);
    }

    static Upgrade after(Upgrade before, Event event) {
        NodeRef current = before.current();
        List<NodeRef> changed = before.changed();
        List<NodeOutcome.Behind> behind = before.behind();
        Reason reason = before.reason();
        if (event instanceof UpgradeNodeStarted started) {
            current = started.node();
            changed = changed.contains(current) ? changed : Immutables.plus(changed, current);
            behind = List.of();
        } else if (event instanceof UpgradeNodeFinished finished) {
            current = null;
            changed = changed.stream()
                    .filter(node -> before.goesForward() || !node.equals(finished.node()))
                    .toList();
            behind = List.of();
        } else if (event instanceof NodeOrderAnswered answered
                && answered.outcome() instanceof NodeOutcome.Switched switched
                && answered.node().equals(current)) {
            behind = switched.behind();
        } else if (event instanceof RollbackStarted rollback) {
            current = null;
            behind = List.of();
            reason = rollback.reason();
        }
        return new Upgrade(
                before.id(), before.plan(), stateAfter(before.state(), event), current, changed, behind, reason);
    }

    private static Upgrade.State stateAfter(Upgrade.State state, Event event) {
        if (event instanceof UpgradePaused) {
            return Upgrade.State.PAUSED;
        } else if (event instanceof UpgradeResumed) {
            return Upgrade.State.RUNNING;
        } else if (event instanceof UpgradeCompleted) {
            return Upgrade.State.COMPLETED;
        } else if (event instanceof RollbackStarted) {
            return Upgrade.State.ROLLING_BACK;
        } else if (event instanceof UpgradeRolledBack) {
            return Upgrade.State.ROLLED_BACK;
        }
        return event instanceof UpgradeFinalised ? Upgrade.State.FINALISED : state;
    }
}
