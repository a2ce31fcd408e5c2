package dev.holdfast.server.runtime.planning;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.snapshot.ChorePlanner;
import dev.holdfast.sagas.view.ClusterViews;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import org.jboss.logging.Logger;

/** Sends what the {@link ChorePlanner} finds to be due, such as scheduled snapshots. */
@Singleton
public final class SnapshotMaintenance {
    private static final Logger LOG = Logger.getLogger(SnapshotMaintenance.class);

    private final ViewReader views;
    private final CommandSender commands;
    private final Liveness liveness;
    private final Peers peers;

    SnapshotMaintenance(ViewReader views, CommandSender commands, Liveness liveness, Peers peers) {
        this.views = views;
        this.commands = commands;
        this.liveness = liveness;
        this.peers = peers;
    }

    public void run() {
        if (!peers.leads()) {
            return;
        }
        List<ChorePlanner.Chore> chores = views.read(current -> {
            List<VolumeView> volumes = current.volumesWithChores();
            return volumes.isEmpty() ? List.of() : ClusterViews.chores(Instant.now(), current.nodes(), volumes);
        });
        for (ChorePlanner.Chore chore : chores) {
            // A node that was away before a restart has to be given the chance to call first.
            if (chore.command() instanceof VolumeCommand.GiveUpOnNode && !liveness.hasListenedLongEnough()) {
                continue;
            }
            try {
                commands.require(chore.command(), Origin.of(Actor.HOLDFAST), chore.note());
            } catch (RefusedException e) {
                LOG.debugf("%s has to wait: %s", chore.command(), e.getMessage());
            } catch (RuntimeException e) {
                LOG.warnf("Could not send %s: %s", chore.command(), e);
            }
        }
    }
}
