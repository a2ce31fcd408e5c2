package dev.holdfast.sagas.cluster;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.sagas.membership.DrainSaga;
import dev.holdfast.sagas.membership.RemovalSaga;
import dev.holdfast.sagas.membership.RingSaga;
import dev.holdfast.sagas.upgrade.UninstallSaga;
import dev.holdfast.sagas.upgrade.UpgradeSaga;

/**
 * The sagas of nodes and of the cluster. Each of their steps waits on many aggregates at once, such as every volume
 * of a node, so they are functions of the views rather than of one event. They store nothing: the step is state on the
 * aggregate, which admits each proposal or ignores it. After a crash they simply look again.
 */
public final class ClusterSagas {
    private ClusterSagas() {}

    public static Moves next(ClusterSnapshot site) {
        Moves moves = new Moves();
        // The views may stop between two events of one decision, before an operation has its first step.
        for (ClusterOperation work : site.cluster().works().stream()
                .filter(each -> each.step() != null)
                .toList()) {
            switch (work.kind()) {
                case REMOVE_NODE -> RemovalSaga.next(site, work, moves);
                case UPGRADE, ROLLBACK -> UpgradeSaga.next(site, work, moves);
                case UNINSTALL -> UninstallSaga.next(site, work, moves);
                default -> RingSaga.next(site, work, moves);
            }
        }
        site.nodes().forEach(node -> DrainSaga.next(site, node, moves));
        RingSaga.seatNewcomers(site, moves);
        // A request that was decided on an old view can still give a removed node an order.
        site.owed().stream()
                .filter(owed -> site.cluster().removed().contains(owed.node().id()))
                .forEach(owed -> moves.send(
                        new LeaveNode(owed.volumeId(), owed.node(), false, true), Origin.of(Actor.HOLDFAST)));
        return moves;
    }
}
