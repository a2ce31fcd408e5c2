package dev.holdfast.sagas.upgrade;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.VolumeCommand.DeleteVolume;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.Moves;
import dev.holdfast.sagas.membership.RingSaga;
import java.util.ArrayList;
import java.util.List;

/**
 * Uninstalls: delete the volumes that were confirmed and no other, wipe the ring, end every membership. What is
 * already gone counts as removed, and an absent node is not waited for. It is never undone.
 */
public final class UninstallSaga {
    private UninstallSaga() {}

    public static void next(ClusterSnapshot site, ClusterOperation work, Moves moves) {
        if (work.step() == Step.WIPE_LEAVER) {
            RingSaga.next(site, work, moves);
            return;
        }
        List<String> left = new ArrayList<>();
        site.volumes().forEach(volume -> left.add(delete(site, work, volume, moves)));
        for (ClusterSnapshot.Owed owed : site.owed()) {
            left.add(owed.node() + " to delete its part of " + owed.volumeId());
            if (site.isGone(owed.node())) {
                moves.send(new LeaveNode(owed.volumeId(), owed.node(), false, true), work.elsewhere());
            }
        }
        if (!left.isEmpty()) {
            moves.waitOn(work.id(), left);
        } else if (work.step() == Step.DROP_MEMBER) {
            moves.dismiss(site, work, site.cluster().members());
        } else {
            moves.advance(work, site.up());
        }
    }

    private static String delete(
            ClusterSnapshot site, ClusterOperation work, ClusterSnapshot.VolumeStatus volume, Moves moves) {
        if (volume.state() != VolumeState.DELETING) {
            if (!site.cluster().installation().doomed().contains(volume.id())) {
                return "a new confirmation, since the last did not cover " + volume.name();
            } else if (volume.facts().attachedTo() != null) {
                return volume.name() + " to be detached";
            }
            moves.send(new DeleteVolume(volume.id(), Precondition.NONE), work.elsewhere());
        }
        return volume.name() + " to be deleted";
    }
}
