package dev.holdfast.sagas.planning;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.DropAbsentReplicas;
import dev.holdfast.commands.VolumeCommand.ReleaseAbsentHost;
import dev.holdfast.commands.VolumeCommand.StartMove;
import dev.holdfast.commands.VolumeCommand.StartRebuild;
import dev.holdfast.commands.VolumeCommand.StartRejoin;
import dev.holdfast.commands.VolumeCommand.StartResync;
import dev.holdfast.commands.VolumeCommand.StartScrub;
import dev.holdfast.commands.VolumeCommand.TrimReplica;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.LocalLimits;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.volume.RejoinView;
import dev.holdfast.projections.volume.RepairsView.Setback;
import dev.holdfast.projections.volume.ScrubsView;
import dev.holdfast.sagas.planning.ClusterView.ReplicaFacts;
import dev.holdfast.sagas.planning.ClusterView.VolumeFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Decides the next repair of each volume, the most endangered first: give up on replicas whose node stays away, let one that has returned catch up, rebuild what is missing, resynchronise what has diverged, trim what is spare, scrub what is suspected of damage, then build elsewhere what is on a draining node, or else move a replica to the attached node if the volume asks for that. With steady inputs it goes quiet.
 */
public final class RepairPlanner {
    private static final Duration MAX_BACK_OFF = Duration.ofMinutes(5);
    private static final Duration MAX_REJOIN_BACK_OFF = Duration.ofSeconds(30);

    /** A volume that was just detached is often about to be attached, which would overtake its repair at once. */
    private static final Duration MAX_REST = Duration.ofSeconds(30);

    /** Each failure lengthens the back-off, which would also delay a rebuild that the volume needs. */
    private static final int LOCAL_ATTEMPTS = 3;

    private final ClusterView view;
    private final Placer placer;
    private final List<VolumeCommand> commands = new ArrayList<>();
    private final Map<VolumeId, String> waiting = new LinkedHashMap<>();

    private RepairPlanner(ClusterView view, Ids ids) {
        this.view = view;
        this.placer = new Placer(view, ids);
    }

    public static Plan plan(ClusterView view, Ids ids) {
        RepairPlanner planner = new RepairPlanner(view, ids);
        view.volumes().stream()
                .sorted(Comparator.<VolumeFacts>comparingInt(
                                volume -> volume.in(ReplicaState.IN_SYNC).size())
                        .thenComparingInt(volume -> -volume.missing()))
                .forEach(planner::consider);
        return new Plan(List.copyOf(planner.commands), Map.copyOf(planner.waiting));
    }

    private void consider(VolumeFacts volume) {
        NodeRef host = volume.repairHost();
        if (host != null && view.isAway(host)) {
            commands.add(new ReleaseAbsentHost(volume.id(), host.id()));
        } else if (volume.health() == Health.FAULTED || volume.inSyncNodes().isEmpty()) {
            // A view may show the loss of the last replica an event before the health that follows from it.
            waiting.put(
                    volume.id(),
                    volume.inSyncNodes().isEmpty()
                            ? "A salvage or a delete: its last in-sync replica went with a removed node."
                            : "The return of an in-sync replica, on " + nodesOf(volume.in(ReplicaState.IN_SYNC)) + ".");
        } else if (volume.spec().local()) {
            considerLocal(volume);
        } else if (!volume.busy() && !dropAbsent(volume) && !rejoin(volume)) {
            repair(volume);
        }
    }

    /** Its one replica is neither rebuilt nor moved. */
    private void considerLocal(VolumeFacts volume) {
        if (!volume.busy()) {
            dropAbsent(volume);
        }
        if (volume.inSyncNodes().stream().anyMatch(view::isDraining)) {
            waiting.put(volume.id(), LocalLimits.CANNOT_MOVE);
        }
    }

    /** Only for detached volumes: an attached one's engine knows better than a heartbeat whether a replica works. */
    private boolean dropAbsent(VolumeFacts volume) {
        List<ReplicaFacts> members = volume.in(ReplicaState.IN_SYNC);
        if (volume.attachedTo() != null) {
            return false;
        }
        // Losing them all drops none: it marks the volume as faulted, until one of them is back.
        boolean allAway = absent(volume).size() == members.size();
        List<ReplicaId> lost = members.stream()
                .filter(replica -> allAway || (!isOutage() && view.isLongAway(replica.node())))
                .map(ReplicaFacts::id)
                .toList();
        return !lost.isEmpty() && commands.add(new DropAbsentReplicas(volume.id(), lost));
    }

    /** It goes before a rebuild, since it needs no room and copies less. */
    private boolean rejoin(VolumeFacts volume) {
        NodeRef attachedTo = volume.attachedTo();
        if (volume.missing() <= 0
                || view.settings().rebuildsPerNode() == 0
                || (attachedTo == null ? !absent(volume).isEmpty() : view.isAway(attachedTo))) {
            return false;
        }
        for (ReplicaFacts replica : volume.in(ReplicaState.FAILED)) {
            boolean due = volume.rejoins().stream()
                    .anyMatch(rejoin -> rejoin.replicaId().equals(replica.id()) && !isBackingOff(rejoin, replica));
            if (due && !view.isAway(replica.node()) && !view.isDraining(replica.node())) {
                return commands.add(new StartRejoin(volume.id(), replica.id(), engineNode(volume)));
            }
        }
        return false;
    }

    /** Each pause is as long as the attempts so far have taken. While a silent replica is still waited for, the pauses stay short. */
    private boolean isBackingOff(RejoinView rejoin, ReplicaFacts replica) {
        Duration pause = Duration.between(replica.since(), rejoin.since()).plusSeconds(1);
        if (!rejoin.afterError() && !view.isLongFailed(replica)) {
            pause = Collections.min(List.of(doubling(rejoin.attempts(), MAX_REJOIN_BACK_OFF), pause));
        }
        return rejoin.attempts() > 0 && view.now().isBefore(rejoin.since().plus(pause));
    }

    private void repair(VolumeFacts volume) {
        Optional<ReplicaFacts> diverged = volume.in(ReplicaState.IN_SYNC).stream()
                .filter(ReplicaFacts::resyncing)
                .findFirst();
        if (volume.missing() <= 0 && diverged.isEmpty()) {
            if (!trim(volume) && !scrub(volume)) {
                move(volume);
            }
            return;
        }
        Optional<String> hold = hold(volume);
        if (hold.isEmpty() && volume.missing() > 0) {
            hold = rebuild(volume);
            if (hold.isEmpty()) {
                return;
            }
            if (diverged.isPresent()) {
                hold = Optional.empty();
            }
        }
        if (hold.isPresent()) {
            waiting.put(volume.id(), hold.get());
        } else {
            commands.add(new StartResync(volume.id(), diverged.orElseThrow().id(), engineNode(volume)));
        }
    }

    private void move(VolumeFacts volume) {
        if (volume.missing() != 0) {
            return;
        }
        NodeRef attachedTo = volume.attachedTo();
        if (volume.inSyncNodes().stream().anyMatch(view::isDraining)) {
            move(volume, () -> placer.placeRebuild(volume));
        } else if (attachedTo != null
                && VolumeSpec.wantsLocalReplica(volume.spec().labels())
                && !volume.inSyncNodes().contains(attachedTo)
                && !isOutage()) {
            follow(volume, attachedTo);
        }
    }

    /** The trim that comes after never takes the local replica, so the two rules cannot undo each other. */
    private void follow(VolumeFacts volume, NodeRef attachedTo) {
        Setback setback = volume.setback();
        if (setback != null
                && setback.count() >= LOCAL_ATTEMPTS
                && attachedTo.id().equals(setback.target())) {
            waiting.put(
                    volume.id(),
                    "No replica is moved to " + attachedTo + " any more, after " + setback.count()
                            + " unsuccessful attempts.");
        } else {
            move(volume, () -> placer.placeLocally(volume, attachedTo));
        }
    }

    private void move(VolumeFacts volume, Supplier<Placement> target) {
        try {
            hold(volume)
                    .ifPresentOrElse(
                            hold -> waiting.put(volume.id(), hold),
                            () -> commands.add(new StartMove(volume.id(), target.get(), engineNode(volume))));
        } catch (RefusedException e) {
            waiting.put(volume.id(), e.refusal().detail());
        }
    }

    /** Starts a rebuild, or says why not. */
    private Optional<String> rebuild(VolumeFacts volume) {
        if (isOutage()) {
            return Optional.of("More than a third of the nodes are unreachable, so nothing is replaced.");
        }
        long recentlyFailed = volume.in(ReplicaState.FAILED).stream()
                .filter(replica -> !view.isLongFailed(replica)
                        && !view.isDraining(replica.node())
                        && !view.isLongAway(replica.node()))
                .count();
        if (recentlyFailed >= volume.missing()) {
            return Optional.of(
                    volume.in(ReplicaState.FAILED).stream().anyMatch(replica -> view.isInMaintenance(replica.node()))
                            ? "The failed replica's node is in maintenance, so it is not replaced."
                            : "replenishAfterSeconds have not passed since the replica failed.");
        }
        try {
            commands.add(new StartRebuild(volume.id(), placer.placeRebuild(volume), engineNode(volume)));
            return Optional.empty();
        } catch (RefusedException e) {
            return Optional.of(e.refusal().detail()
                    + (volume.in(ReplicaState.FAILED).isEmpty()
                            ? ""
                            : " A failed replica keeps its space until it is replaced, or until you remove it."));
        }
    }

    /** What keeps any repair of the volume from starting. */
    private Optional<String> hold(VolumeFacts volume) {
        NodeRef attachedTo = volume.attachedTo();
        Setback setback = volume.setback();
        Instant disturbedAt = volume.disturbedAt();
        if (view.settings().rebuildsPerNode() == 0) {
            return Optional.of("Repairs are paused: rebuildsPerNode is 0.");
        } else if (attachedTo != null && view.isAway(attachedTo)) {
            return Optional.of("The return of " + attachedTo + ", where it is attached.");
        } else if (attachedTo == null && !absent(volume).isEmpty()) {
            return Optional.of("The return of " + nodesOf(absent(volume)) + ".");
        } else if (setback != null && view.now().isBefore(setback.at().plus(backOff(setback)))) {
            return Optional.of("Backing off until " + setback.at().plus(backOff(setback)) + ", after " + setback.count()
                    + " unsuccessful attempts.");
        } else if (attachedTo == null
                && disturbedAt != null
                && !view.isLongPast(disturbedAt)
                && view.now().isBefore(disturbedAt.plus(MAX_REST))) {
            return Optional.of("It was just detached, and is repaired shortly unless it is attached again.");
        }
        return Optional.empty();
    }

    private Duration backOff(Setback setback) {
        Duration capped = doubling(setback.count(), MAX_BACK_OFF);
        return setback.code() == Reason.Code.CANCELLED
                ? capped.plusSeconds(view.settings().replenishAfterSeconds())
                : capped;
    }

    private static Duration doubling(int attempts, Duration most) {
        Duration doubled = Duration.ofSeconds(1L << Math.min(attempts, 20));
        return doubled.compareTo(most) < 0 ? doubled : most;
    }

    /** Failed replicas go first; of spare ones, one that is away or draining, then one that shares its zone, and not the one on the attached node. */
    private boolean trim(VolumeFacts volume) {
        NodeRef attachedTo = volume.attachedTo();
        Optional<ReplicaFacts> spare = volume.missing() == 0 || (attachedTo != null && view.isAway(attachedTo))
                ? Optional.empty()
                : volume.in(ReplicaState.IN_SYNC).stream()
                        .max(Comparator.<ReplicaFacts, Boolean>comparing(replica -> view.isAway(replica.node()))
                                .thenComparing(replica -> view.isDraining(replica.node()))
                                .thenComparing(replica -> view.zoneMates(replica.node(), volume.inSyncNodes()))
                                .thenComparing(replica -> !replica.node().equals(attachedTo))
                                .thenComparing(ReplicaFacts::since));
        // What is kept has to be there: a replica on an absent node is no survivor.
        int reachable = volume.in(ReplicaState.IN_SYNC).size() - absent(volume).size();
        Optional<ReplicaFacts> surplus = volume.in(ReplicaState.FAILED).stream()
                .findFirst()
                .or(() -> spare)
                .filter(unused -> reachable >= volume.spec().replicaCount());
        surplus.ifPresent(replica -> holdOnTrim(volume, replica)
                .ifPresentOrElse(
                        hold -> waiting.put(volume.id(), hold),
                        () -> commands.add(new TrimReplica(
                                volume.id(),
                                replica.id(),
                                volume.inSyncNodes().stream().allMatch(view::scrubs)))));
        return surplus.isPresent();
    }

    /** A scrub that has stopped short is taken up again, as a rebuild would be. */
    private boolean scrub(VolumeFacts volume) {
        ScrubsView.Stop stop = volume.scrubs().stop();
        boolean resting = stop != null
                && view.now()
                        .isBefore(stop.at()
                                .plus(MAX_REST)
                                .plusSeconds(stop.cancelled() ? view.settings().replenishAfterSeconds() : 0));
        return volume.scrubs().suspectedSince() != null
                && volume.scrubs().running() == null
                && !resting
                && volume.in(ReplicaState.FAILED).isEmpty()
                && absent(volume).isEmpty()
                && volume.inSyncNodes().stream().allMatch(view::scrubs)
                && hold(volume).isEmpty()
                && commands.add(new StartScrub(volume.id(), 0));
    }

    /** The volume may answer a trim with a scrub, which must not follow a failed one at once. */
    private Optional<String> holdOnTrim(VolumeFacts volume, ReplicaFacts replica) {
        ScrubsView.Stop stop = volume.scrubs().stop();
        if (replica.state() != ReplicaState.IN_SYNC) {
            return Optional.empty();
        } else if (volume.scrubs().disputedSince() != null) {
            return Optional.of(
                    "Data is in dispute, so every in-sync replica is kept. 'holdfast volume get' says what to do.");
        }
        return stop != null && view.now().isBefore(stop.at().plus(MAX_REST))
                ? Optional.of("A scrub has just stopped short, so every in-sync replica is kept for now.")
                : Optional.empty();
    }

    /** Many nodes away at once is more likely a network fault than lost disks, and copying would make it worse. */
    private boolean isOutage() {
        return view.nodes().stream().filter(node -> node.awaySince() != null).count() * 3
                > view.nodes().size();
    }

    private List<ReplicaFacts> absent(VolumeFacts volume) {
        return volume.in(ReplicaState.IN_SYNC).stream()
                .filter(replica -> view.isAway(replica.node()))
                .toList();
    }

    /** Beside the source, so that the copy crosses the network once. */
    private static NodeRef engineNode(VolumeFacts volume) {
        return volume.in(ReplicaState.IN_SYNC).stream()
                .min(Comparator.comparing(ReplicaFacts::resyncing))
                .orElseThrow()
                .node();
    }

    private static String nodesOf(List<ReplicaFacts> replicas) {
        return replicas.stream().map(replica -> replica.node().toString()).collect(Collectors.joining(", "));
    }
}
