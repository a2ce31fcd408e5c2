package dev.holdfast.aggregates.cluster.state;

import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.event.ClusterEvent.UninstallOffered;
import dev.holdfast.commands.event.ClusterEvent.UninstallStarted;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.UpgradeEvent;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether the cluster is in service.
 *
 * @param offer the one confirmation that an uninstall would accept
 * @param doomed the volumes that an uninstall has been confirmed for
 */
public record Installation(
        InstallationState state, @Nullable UninstallOffered offer, List<VolumeId> doomed) {
    static final Installation ACTIVE = new Installation(InstallationState.ACTIVE, null, List.of());

    public void requireActive() {
        if (state != InstallationState.ACTIVE) {
            throw RefusalCode.UNINSTALLED.exception(
                    "This cluster is " + (state == InstallationState.UNINSTALLING ? "being " : "") + "uninstalled.",
                    "Start a new cluster, on a new database.");
        }
    }

    Installation on(Event event) {
        if (event instanceof UninstallOffered offered) {
            return new Installation(state, offered, doomed);
        } else if (event instanceof UpgradeEvent) {
            return new Installation(state, null, doomed);
        } else if (event instanceof UninstallStarted started) {
            return new Installation(InstallationState.UNINSTALLING, null, started.volumeIds());
        } else if (event instanceof OperationEnded ended && ended.kind() == OperationKind.UNINSTALL) {
            return new Installation(
                    ended.state() == OperationState.SUCCEEDED
                            ? InstallationState.UNINSTALLED
                            : InstallationState.ACTIVE,
                    null,
                    List.of());
        }
        return this;
    }
}
