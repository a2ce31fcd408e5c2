package dev.holdfast.server.runtime.cluster;

import dev.holdfast.commands.Reply;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Text;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.cluster.Moves;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.views.ViewReader;
import dev.holdfast.server.views.trace.OperationLog;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Carries out what the sagas of nodes and of the cluster propose, and remembers what the others wait for. */
@Singleton
public final class ClusterSagaRunner {
    private static final Logger LOG = Logger.getLogger(ClusterSagaRunner.class);

    private final ViewReader views;
    private final ClusterSnapshotReader snapshots;
    private final CommandSender commands;
    private final Credentials credentials;
    private final Peers peers;
    private volatile Moves last = new Moves();

    ClusterSagaRunner(
            ViewReader views,
            ClusterSnapshotReader snapshots,
            CommandSender commands,
            Credentials credentials,
            Peers peers) {
        this.peers = peers;
        this.views = views;
        this.snapshots = snapshots;
        this.commands = commands;
        this.credentials = credentials;
    }

    /** What an operation waits for, or a member that has no seat yet. */
    public Optional<String> waitingOn(Text id) {
        return last.waitingOn(id);
    }

    public void watch() {
        Moves moves = Sagas.watch(views.read(snapshots::forSagas));
        last = moves;
        if (!peers.leads()) {
            return;
        }
        for (Moves.Move move : moves.moves()) {
            try {
                commands.inOwnBatch(() -> carryOut(move));
            } catch (RefusedException e) {
                LOG.debugf("The view was behind for %s: %s", move.commands(), e.getMessage());
            } catch (RuntimeException e) {
                OperationLog.about(
                        move.origin().operationId(), () -> LOG.warnf("Could not send %s: %s", move.commands(), e));
            }
        }
    }

    private Reply carryOut(Moves.Move move) {
        Reply reply = commands.requireAll(move.commands(), move.origin(), null);
        if (!move.dismissed().isEmpty() && !(reply instanceof Reply.Accepted)) {
            throw RefusalCode.CLUSTER_BUSY.exception("The operation has moved on.", "It is looked at again.");
        }
        move.dismissed().forEach(credentials::retire);
        return reply;
    }
}
