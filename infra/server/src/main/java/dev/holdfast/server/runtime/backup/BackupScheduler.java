package dev.holdfast.server.runtime.backup;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.backup.BackupPlanner;
import dev.holdfast.sagas.cluster.Moves;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Sends what the {@link BackupPlanner} proposes, and remembers what the targets' operations wait for. */
@Singleton
public final class BackupScheduler {
    private static final Logger LOG = Logger.getLogger(BackupScheduler.class);

    private final ViewReader views;
    private final Supplier<List<TargetView>> targets;
    private final BackupCatalog catalog;
    private final CommandSender commands;
    private final Peers peers;
    private volatile Moves last = new Moves();

    BackupScheduler(ViewReader views, BackupCatalog catalog, CommandSender commands, Peers peers) {
        this.views = views;
        this.targets = views.remembering(Views::targets);
        this.catalog = catalog;
        this.commands = commands;
        this.peers = peers;
    }

    public Optional<String> waitingOn(OperationId id) {
        return last.waitingOn(id);
    }

    public void plan() {
        List<TargetView> all = targets.get();
        catalog.keepOnly(all);
        last = all.isEmpty()
                ? new Moves()
                : views.read(current -> BackupPlanner.plan(
                        Instant.now(),
                        current.targets(),
                        current.nodes(),
                        peers.leads() ? current.volumesUsingTargets() : List.of(),
                        catalog::known));
        for (Moves.Move move : peers.leads() ? last.moves() : List.<Moves.Move>of()) {
            try {
                commands.requireAll(move.commands(), move.origin(), null);
            } catch (RefusedException e) {
                LOG.debugf("%s has to wait: %s", move.commands(), e.getMessage());
            }
        }
    }
}
