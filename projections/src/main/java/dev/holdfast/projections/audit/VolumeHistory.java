package dev.holdfast.projections.audit;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaReinstated;
import dev.holdfast.commands.event.ReplicaEvent.ResyncRequired;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.IoHeld;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.event.VolumeEvent.VolumeFaulted;
import dev.holdfast.commands.event.VolumeEvent.VolumeLost;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.membership.UnreachableNodes;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.store.MemoryViews;
import dev.holdfast.projections.volume.VolumeHealth;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The volumes that have had one name, read in order: the latest one's view, and the events that explain how it stands. */
final class VolumeHistory {
    private final MemoryViews views = new MemoryViews();
    private final Story story;
    private final UnreachableNodes unreachable;
    private final Map<ReplicaId, Logged> failures = new HashMap<>();
    private @Nullable VolumeView volume;

    /** The last events that left it short of a replica, left replicas different, and left none usable. */
    private @Nullable Logged shortage;

    private @Nullable Logged divergence;
    private @Nullable Logged hold;
    private @Nullable Logged fault;
    private Health health = Health.UNKNOWN;
    private @Nullable Instant healthSince;

    /** When a shortage really began, until the change of health that follows has been dated by it. */
    private @Nullable Instant droppedAt;

    /** The outage that the history ends in. */
    private @Nullable ControlPlaneOutage outage;

    private @Nullable Logged deletion;

    /** The operation that created, attached, detached, deleted or recovered it last. */
    private @Nullable Account lastMove;

    VolumeHistory(Story story, UnreachableNodes unreachable) {
        this.story = story;
        this.unreachable = unreachable;
    }

    /** For an outage of the control plane, and for a node that has stopped or begun to answer. */
    void onSurroundings(Logged logged) {
        VolumeView view = volume;
        if (view == null || !view.exists()) {
            return;
        } else if (logged.event() instanceof ControlPlaneOutage past) {
            story.on(logged, null);
            healthSince = health == Health.HEALTHY ? past.until() : healthSince;
        } else if (view.nodesInUse().stream().anyMatch(node -> node.id().value().equals(logged.aggregateId()))) {
            story.on(logged, null);
            noteHealth(view, logged);
        }
    }

    /** For a history that is asked about a moment in this outage. */
    void endIn(Logged logged) {
        outage = Hindsight.outageOf(logged);
        VolumeView view = volume;
        if (view != null && view.exists()) {
            story.on(logged, null);
            noteHealth(view, logged);
        }
    }

    void on(Logged logged) {
        Event event = logged.event();
        story.on(logged, event instanceof OperationStarted started ? needOf(started.kind()) : null);
        views.apply(logged);
        VolumeView before = volume;
        boolean same = before != null && before.id().value().equals(logged.aggregateId());
        if (!same && (takesTheName(event) || (before == null && event instanceof VolumeAdopted))) {
            before = null;
            health = Health.UNKNOWN;
            failures.clear();
            shortage = null;
            divergence = null;
            lastMove = null;
        } else if (!same) {
            return; // An earlier volume of the name may still be cleaning up.
        }
        VolumeView after = requireNonNull(VolumeView.fold(before, logged));
        volume = after;
        if (before != null && missing(after) > Math.max(0, missing(before))) {
            shortage = logged;
            droppedAt = event instanceof ReplicaFailed failed
                    ? Hindsight.droppedAt(after, failed.replicaId()).orElse(null)
                    : null;
        }
        note(logged);
        noteHealth(after, logged);
    }

    /** A recovery may also adopt an earlier volume of the name, to finish deleting it. */
    static boolean takesTheName(Event event) {
        return event instanceof CreateRequested
                || (event instanceof VolumeAdopted adopted && adopted.volume().stage() != VolumeOutline.Stage.DELETING);
    }

    Optional<VolumeView> volume() {
        return Optional.ofNullable(volume);
    }

    List<OperationView> running() {
        return views.all(OperationView.class);
    }

    /** How the volume stands, and why. */
    List<String> state(VolumeView view, Causes causes) {
        List<String> sentences = new ArrayList<>();
        String name = view.name() + " (" + view.id() + ")";
        VolumeView.AttachmentView attachment = view.attachment();
        VolumeHealth now = new VolumeHealth(view, unreachable);
        int unheard = view.spec().replicaCount() - missing(view) - now.reachableInSync();
        if (!view.exists()) {
            sentences.add(name + " was deleted at " + Phrases.time(requireNonNull(deletion)) + ".");
        } else {
            sentences.add(name + " is " + Phrases.state(view.state())
                    + (attachment == null ? "" : " on " + attachment.node())
                    + (health == Health.UNKNOWN ? "" : ", and has been " + TypeNames.spell(health) + since())
                    + ". In sync" + (unheard == 0 ? "" : " and reachable") + ": " + now.reachableInSync() + " of "
                    + Phrases.count(view.spec().replicaCount(), "replica") + ".");
        }
        if (view.exists() && outage != null) {
            sentences.add(Phrases.lastKnown(outage) + (health == Health.UNKNOWN ? " Its health is unknown." : ""));
        }
        if (lastMove != null) {
            sentences.add(story.beginning(lastMove) + (lastMove.reason == null ? "" : " " + story.outcome(lastMove)));
        }
        if (view.exists() && view.state() != VolumeState.DELETING) {
            Logged cause = view.health() == Health.FAULTED
                    ? fault
                    : view.health() != Health.DEGRADED
                            ? null
                            : attachment != null && attachment.heldSince() != null
                                    ? hold
                                    : missing(view) > 0 ? shortage : divergence;
            if (cause != null) {
                sentences.add("It is " + TypeNames.spell(view.health()) + " because " + causes.of(cause) + ".");
            }
            now.unreachableNodes()
                    .forEach(node ->
                            sentences.add((view.health() == Health.HEALTHY ? "It is degraded because " : "Also, ")
                                    + node + " has been unreachable since "
                                    + TimeSpan.show(requireNonNull(unreachable.since(node))) + "."));
            view.replicas().stream()
                    .filter(replica -> replica.state() == ReplicaState.FAILED)
                    .flatMap(replica -> Optional.ofNullable(failures.get(replica.id())).stream())
                    .filter(failure -> !failure.equals(cause))
                    .forEach(failure -> sentences.add(Phrases.sentence(failure)));
        }
        return sentences;
    }

    static int missing(VolumeView view) {
        return view.spec().replicaCount()
                - (int) view.replicas().stream()
                        .filter(replica -> replica.state() == ReplicaState.IN_SYNC)
                        .count();
    }

    private void noteHealth(VolumeView view, Logged logged) {
        Health now = new VolumeHealth(view, unreachable, outage).value();
        if (now != health) {
            health = now;
            healthSince = logged.time();
        }
        if (droppedAt != null && view.health() != Health.HEALTHY) {
            if (health == Health.DEGRADED && droppedAt.isBefore(requireNonNull(healthSince))) {
                healthSince = droppedAt;
            }
            droppedAt = null;
        }
    }

    private String since() {
        return healthSince == null ? "" : " since " + TimeSpan.show(healthSince);
    }

    private @Nullable Logged needOf(OperationKind kind) {
        return switch (kind) {
            case REBUILD, REJOIN -> volume != null && missing(volume) > 0 ? shortage : null;
            case RESYNC -> divergence;
            default -> null;
        };
    }

    private void note(Logged logged) {
        Event event = logged.event();
        if (event instanceof ReplicaFailed failed) {
            failures.put(failed.replicaId(), logged);
        } else if (event instanceof ReplicaDeleted deleted) {
            failures.remove(deleted.replicaId());
        } else if (event instanceof ResyncRequired || event instanceof ReplicaReinstated) {
            divergence = logged;
        } else if (event instanceof IoHeld) {
            hold = logged;
        } else if (event instanceof VolumeFaulted || event instanceof VolumeLost) {
            fault = logged;

        } else if (event instanceof VolumeDeleted) {
            deletion = logged;
        } else if (event instanceof VolumeAdopted) {
            shortage = logged;
            divergence = logged;
            fault = logged;
            lastMove = story.accountOf(logged.recorded().origin().operationId()).orElse(null);
        } else if (Phrases.isRequest(event)) {
            lastMove = story.accountOf(logged.recorded().origin().operationId()).orElse(null);
        }
    }
}
