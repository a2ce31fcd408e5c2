package dev.holdfast.aggregates.cluster.upgrade;

import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.ClusterConflicts;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.FailUpgrade;
import dev.holdfast.commands.ClusterCommand.StartUpgrade;
import dev.holdfast.commands.ClusterCommand.SteerUpgrade;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.UpgradeEvent;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeFinalised;
import dev.holdfast.commands.event.UpgradeEvent.UpgradePaused;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeResumed;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeStarted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.TypeNames;
import java.util.List;

/** What users ask of an upgrade. Only the latest attempt takes commands, and nothing here leads to a delete. */
public final class UpgradeRules {
    private UpgradeRules() {}

    public static Reply handle(ClusterChange change, ClusterCommand.OnUpgrade command) {
        if (command instanceof StartUpgrade start) {
            return start(change, start.plan());
        } else if (command instanceof FailUpgrade failure) {
            ClusterOperation operation =
                    change.state().operation(failure.operationId()).orElse(null);
            if (operation != null
                    && operation.lastEvent().equals(failure.decidedOn())
                    && operation.kind() == OperationKind.UPGRADE
                    && operation.verdict() == null) {
                Reason reason = change.reason(operation.id(), Reason.Code.GATE_FAILED, failure.detail());
                new UpgradeSteps().undoAll(change, operation, reason);
            }
            return new Reply.Noted();
        }
        SteerUpgrade steer = (SteerUpgrade) command;
        Upgrade upgrade = change.state().upgrade(steer.upgradeId());
        return switch (steer.action()) {
            case PAUSE -> pauseOrResume(change, upgrade, true);
            case RESUME -> pauseOrResume(change, upgrade, false);
            case ROLLBACK -> RollbackRules.request(change, upgrade);
            case FINALISE -> finalise(change, upgrade);
        };
    }

    static RefusedException over(Upgrade upgrade, String hint) {
        return RefusalCode.UPGRADE_OVER.exception(
                "The upgrade " + upgrade.id() + " is " + TypeNames.spell(upgrade.state()) + ".", hint);
    }

    private static Reply start(ClusterChange change, UpgradePlan plan) {
        change.state().installation().requireActive();
        Upgrade last = change.state().latestUpgrade().orElse(null);
        if (last != null && last.answers(plan)) {
            return new Reply.Accepted(last.id());
        } else if (last != null && last.open()) {
            throw RefusalCode.PREFLIGHT_FAILED.exception(
                    "The upgrade " + last.id() + " is " + TypeNames.spell(last.state()) + ".", last.wayOut());
        }
        if (plan.nodes().isEmpty()) {
            return change.atOnce(OperationKind.UPGRADE, List.of());
        }
        ClusterConflicts.refuseIfBusy(change.state(), OperationKind.UPGRADE);
        OperationId id = change.start(OperationKind.UPGRADE, null);
        change.emit(id, new UpgradeStarted(id, plan));

        return new Reply.Accepted(id);
    }

    private static Reply pauseOrResume(ClusterChange change, Upgrade upgrade, boolean pause) {
        if (!upgrade.goesForward()) {
            throw over(upgrade, "Only an upgrade that is going forward can be paused or resumed.");
        }
        boolean needed = upgrade.state() == (pause ? Upgrade.State.RUNNING : Upgrade.State.PAUSED);
        UpgradeEvent event = pause ? new UpgradePaused(upgrade.id()) : new UpgradeResumed(upgrade.id());
        return change.atOnce(pause ? OperationKind.PAUSE : OperationKind.RESUME, needed ? List.of(event) : List.of());
    }

    private static Reply finalise(ClusterChange change, Upgrade upgrade) {
        if (upgrade.underWay()) {
            change.state().refuseDuringUpgrade();
        }
        if (upgrade.state() != Upgrade.State.COMPLETED && upgrade.state() != Upgrade.State.FINALISED) {
            throw over(upgrade, "Only a completed upgrade can be finalised.");
        }
        return change.atOnce(
                OperationKind.FINALISE, upgrade.open() ? List.of(new UpgradeFinalised(upgrade.id())) : List.of());
    }
}
