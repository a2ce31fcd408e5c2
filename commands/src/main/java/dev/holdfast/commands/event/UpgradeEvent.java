package dev.holdfast.commands.event;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.Version;

/** Events of one attempt to upgrade the nodes. The attempt is identified by its operation. */
public sealed interface UpgradeEvent extends Event {
    OperationId upgradeId();

    @TypeName("upgrade.started")
    record UpgradeStarted(OperationId upgradeId, UpgradePlan plan) implements UpgradeEvent {}

    /** {@code version} is the upgrade's, or in a rollback the one that the node had before. */
    @TypeName("upgrade.node-started")
    record UpgradeNodeStarted(OperationId upgradeId, NodeRef node, Version version) implements UpgradeEvent {}

    @TypeName("upgrade.node-finished")
    record UpgradeNodeFinished(OperationId upgradeId, NodeRef node, Version version) implements UpgradeEvent {}

    /** The node under way is finished first. */
    @TypeName("upgrade.paused")
    record UpgradePaused(OperationId upgradeId) implements UpgradeEvent {}

    @TypeName("upgrade.resumed")
    record UpgradeResumed(OperationId upgradeId) implements UpgradeEvent {}

    /** Every node runs the version. It can still be rolled back. */
    @TypeName("upgrade.completed")
    record UpgradeCompleted(OperationId upgradeId) implements UpgradeEvent {}

    @TypeName("upgrade.rollback-started")
    record RollbackStarted(OperationId upgradeId, Reason reason) implements UpgradeEvent {}

    @TypeName("upgrade.rolled-back")
    record UpgradeRolledBack(OperationId upgradeId) implements UpgradeEvent {}

    @TypeName("upgrade.finalised")
    record UpgradeFinalised(OperationId upgradeId) implements UpgradeEvent {}
}
