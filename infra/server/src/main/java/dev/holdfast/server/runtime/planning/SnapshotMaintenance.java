package dev.holdfast.server.runtime.planning;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.snapshot.ChorePlanner;
import dev.holdfast.sagas.view.ClusterViews;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.backup.BackupPruner;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.views.ChangedVolumes;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Sends what the {@link ChorePlanner} finds to be due, such as scheduled snapshots and backups. It reads a volume only after an event of its own, at
 * the time that the planner named, and when the cluster's schedules or the reachable nodes change.
 */
@Singleton
public final class SnapshotMaintenance {
    private static final Logger LOG = Logger.getLogger(SnapshotMaintenance.class);

    /** So that no chore is sent long after it was planned. */
    private static final int VOLUMES_AT_ONCE = 100;

    private static final Duration RETRY = Duration.ofSeconds(1);

    /** What every volume's chores depend on. */
    private record Surroundings(List<Schedule> schedules, Set<NodeRef> reachable) {}

    private final ViewReader views;
    private final ChangedVolumes changes;
    private final CommandSender commands;
    private final Liveness liveness;
    private final Peers peers;
    private final BackupPruner pruner;
    private final Supplier<List<NodeView>> nodes;
    private final Map<VolumeId, Instant> agenda = new HashMap<>();
    private @Nullable Surroundings known;
    private long position;

    SnapshotMaintenance(
            ViewReader views,
            ChangedVolumes changes,
            CommandSender commands,
            Liveness liveness,
            Peers peers,
            BackupPruner pruner) {
        this.views = views;
        this.changes = changes;
        this.commands = commands;
        this.liveness = liveness;
        this.peers = peers;
        this.pruner = pruner;
        this.nodes = views.remembering(Views::nodes);
    }

    public void run() {
        for (int looked = VOLUMES_AT_ONCE; looked == VOLUMES_AT_ONCE; ) {
            if (!peers.leads()) {
                known = null;
                return;
            }
            looked = look();
        }
    }

    private int look() {
        Surroundings surroundings = catchUp();
        Instant now = Instant.now();
        List<VolumeId> due = agenda.entrySet().stream()
                .filter(entry -> !entry.getValue().isAfter(now))
                .sorted(Map.Entry.comparingByValue())
                .limit(VOLUMES_AT_ONCE)
                .map(Map.Entry::getKey)
                .toList();
        List<VolumeView> volumes = views.peek(current -> current.volumes(due));
        ChorePlanner planner = new ChorePlanner(now, surroundings.schedules(), surroundings.reachable());
        Map<VolumeId, Instant> later = new HashMap<>();
        for (VolumeView volume : volumes) {
            List<ChorePlanner.Chore> chores = planner.plan(volume);
            chores.forEach(this::send);
            pruner.notice(volume);
            // A chore that is refused leaves no event.
            Optional<Instant> next = chores.isEmpty()
                    ? planner.nextLook(volume)
                    : Optional.of(Instant.now().plus(RETRY));
            next.ifPresent(time -> later.put(volume.id(), time));
        }
        due.forEach(agenda::remove);
        agenda.putAll(later);
        return due.size();
    }

    private Surroundings catchUp() {
        long reached = views.awaitHead();
        Instant now = Instant.now();
        Surroundings surroundings = new Surroundings(
                views.peekCluster().map(cluster -> cluster.state().schedules()).orElse(List.of()),
                ClusterViews.reachable(nodes.get()));
        Consumer<VolumeId> wake = id -> agenda.merge(id, now, BinaryOperator.minBy(Comparator.<Instant>naturalOrder()));
        if (known != null && position < reached) {
            changes.between(position, reached).forEach(change -> wake.accept(change.volumeId()));
        }
        if (!surroundings.equals(known)) {
            boolean reselect = !surroundings.schedules().isEmpty()
                    && (known == null || !known.schedules().equals(surroundings.schedules()));
            views.peek(current -> current.idsOfVolumesWithChores(reselect)).forEach(wake);
        }
        position = reached;
        known = surroundings;
        return surroundings;
    }

    private void send(ChorePlanner.Chore chore) {
        // A node that was away before a restart has to be given the chance to call first.
        if (chore.command() instanceof VolumeCommand.GiveUpOnNode && !liveness.hasListenedLongEnough()) {
            return;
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
