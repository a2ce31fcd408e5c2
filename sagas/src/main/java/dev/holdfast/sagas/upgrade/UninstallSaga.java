package dev.holdfast.sagas.upgrade;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.RING;
import static dev.holdfast.sagas.membership.RingObstacles.ANSWERED;

import dev.holdfast.commands.ClusterCommand.RequireDoomed;
import dev.holdfast.commands.VolumeCommand.DeleteVolume;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.flow.Flow;
import java.util.ArrayList;
import java.util.List;

/**
 * Uninstalls the cluster. It deletes the volumes that were confirmed and no other. What is already gone counts as removed, and an
 * absent node is not waited for. It is never undone.
 */
public final class UninstallSaga {
    // spotless:off
    public static final Flow<ClusterRun> FLOW = flow(
        step(DELETE_VOLUMES,  until(UninstallSaga::deleted)),
        when(ClusterRun::hasRing,
            step(WIPE_LEAVER, ANSWERED, atMost(RING))),
        step(DROP_MEMBER,     until(UninstallSaga::deleted)));
    // spotless:on

    private UninstallSaga() {}

    private static List<String> deleted(ClusterRun run) {
        List<String> left = new ArrayList<>();
        run.cluster().volumes().forEach(volume -> left.add(delete(run, volume)));
        for (ClusterSnapshot.Owed owed : run.cluster().owed()) {
            left.add(owed.node() + " to delete its part of " + owed.volumeId());
            if (run.cluster().isGone(owed.node())) {
                run.send(new LeaveNode(owed.volumeId(), owed.node(), false, true));
            }
        }
        // Afterwards no node is left to do it.
        if (!run.cluster().reachable().isEmpty()) {
            run.cluster()
                    .untidyTargets()
                    .forEach(target ->
                            left.add("the clean-up of the backup target " + target + ", or its forced removal"));
        }
        return left;
    }

    private static String delete(ClusterRun run, ClusterSnapshot.VolumeStatus volume) {
        if (volume.state() != VolumeState.DELETING) {
            if (!run.state().installation().doomed().contains(volume.id())) {
                return "a new confirmation, since the last did not cover " + volume.name();
            } else if (volume.facts().attachedTo() != null) {
                return volume.name() + " to be detached";
            }
            run.send(new RequireDoomed(volume.id()), new DeleteVolume(volume.id(), Precondition.NONE));
        }
        return volume.name() + " to be deleted";
    }
}
