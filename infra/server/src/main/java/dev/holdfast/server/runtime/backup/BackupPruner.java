package dev.holdfast.server.runtime.backup;

import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.event.BackupEvent.BackupCompleted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.schedule.BackupRetention;
import dev.holdfast.sagas.snapshot.ChorePlanner;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/**
 * Deletes the backups that a schedule no longer keeps. It lists a volume's backups only after a new one or a change of its schedules, and on a
 * thread of its own, so that a slow target delays no run.
 */
@Singleton
public final class BackupPruner {
    private static final Logger LOG = Logger.getLogger(BackupPruner.class);
    private static final Duration RETRY = Duration.ofSeconds(30);
    private static final int VOLUMES_AT_ONCE = 50;

    /** What decides which of a volume's backups have expired, as far as this cluster knows. */
    private record Inputs(List<Schedule> schedules, List<BackupCompleted> last) {}

    private record Listing(VolumeId volume, TargetName target, List<Backup> backups) {}

    private final ViewReader views;
    private final BackupCatalog catalog;
    private final CommandSender commands;
    private final Peers peers;
    private final Map<VolumeId, Inputs> seen = new ConcurrentHashMap<>();
    private final Map<VolumeId, Deadline> waiting = new ConcurrentHashMap<>();

    BackupPruner(ViewReader views, BackupCatalog catalog, CommandSender commands, Peers peers) {
        this.views = views;
        this.catalog = catalog;
        this.commands = commands;
        this.peers = peers;
    }

    /** To be told of each volume after its events. */
    public void notice(VolumeView volume) {
        Inputs inputs = new Inputs(
                volume.layout().schedules().stream()
                        .filter(schedule -> schedule.target() != null)
                        .toList(),
                volume.backups().last());
        if (inputs.schedules().isEmpty()) {
            seen.remove(volume.id());
        } else if (!inputs.equals(seen.put(volume.id(), inputs))) {
            waiting.put(volume.id(), Deadline.in(Duration.ZERO));
        }
    }

    public void run() {
        while (peers.leads()) {
            List<VolumeId> due = waiting.entrySet().stream()
                    .filter(entry -> entry.getValue().passed())
                    .limit(VOLUMES_AT_ONCE)
                    .map(Map.Entry::getKey)
                    .toList();
            if (due.isEmpty()) {
                return;
            }
            due.forEach(waiting::remove);
            try {
                prune(list(due));
            } catch (RuntimeException e) {
                due.forEach(this::retry);
                throw e;
            }
        }
    }

    private List<Listing> list(List<VolumeId> ids) {
        List<Listing> listings = new ArrayList<>();
        List<TargetView> targets = views.read(Views::targets);
        for (VolumeView volume : views.peek(current -> current.volumes(ids))) {
            for (TargetView target : targets) {
                if (volume.layout().schedules().stream()
                        .anyMatch(schedule -> target.name().equals(schedule.target()))) {
                    attempt(
                            volume.id(),
                            () -> listings.add(
                                    new Listing(volume.id(), target.name(), catalog.list(target, volume.id()))));
                }
            }
        }
        return listings;
    }

    /** The views are read after the listings, so they know of every backup in those. */
    private void prune(List<Listing> listings) {
        ChorePlanner planner = views.read(current -> new ChorePlanner(
                Instant.now(), current.cluster().orElseThrow().state().schedules(), Set.of()));
        Set<BackupId> beingRestored = views.peek(Views::volumesUsingTargets).stream()
                .flatMap(volume -> volume.restoring().stream())
                .map(RestorePoint::id)
                .collect(Collectors.toSet());
        List<TargetView> targets = views.peek(Views::targets);
        for (Listing listing : listings) {
            VolumeView volume =
                    views.peek(current -> current.volume(listing.volume())).orElseThrow();
            if (!planner.followsCluster(volume)) {
                retry(volume.id());
                continue;
            }
            targets.stream()
                    .filter(target -> target.name().equals(listing.target()))
                    .flatMap(target -> BackupRetention.expired(
                            volume, target.name(), target.state(), listing.backups(), catalog.damaged(target))
                            .stream())
                    .forEach(expired -> {
                        if (beingRestored.contains(expired.command().backup().id())) {
                            retry(volume.id());
                        } else {
                            attempt(
                                    volume.id(),
                                    () -> commands.require(
                                            expired.command(), Origin.of(Actor.HOLDFAST), expired.note()));
                        }
                    });
        }
    }

    private void attempt(VolumeId volume, Runnable work) {
        try {
            work.run();
        } catch (RefusedException e) {
            LOG.debugf("The expired backups of %s have to wait: %s", volume, e.getMessage());
            retry(volume);
        }
    }

    private void retry(VolumeId volume) {
        waiting.putIfAbsent(volume, Deadline.in(RETRY));
    }
}
