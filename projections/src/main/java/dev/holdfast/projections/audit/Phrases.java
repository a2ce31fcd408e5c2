package dev.holdfast.projections.audit;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.holdfast.commands.event.ClusterEvent.MaintenanceEndRequested;
import dev.holdfast.commands.event.ClusterEvent.MaintenanceRequested;
import dev.holdfast.commands.event.ClusterEvent.MaintenanceStarted;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.event.ClusterEvent.SettingsChanged;
import dev.holdfast.commands.event.EngineEvent.EngineCrashed;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.event.NodeEvent.CordonChanged;
import dev.holdfast.commands.event.NodeEvent.DrainStarted;
import dev.holdfast.commands.event.NodeEvent.NodeDescribed;
import dev.holdfast.commands.event.NodeEvent.NodeRetired;
import dev.holdfast.commands.event.NodeEvent.ReachabilityChanged;
import dev.holdfast.commands.event.NodeEvent.ZoneAssigned;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.OperationEvent.CancelRequested;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OperationEvent.StepOverdue;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.RecoveryEvent.ClusterRecovered;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.ReplicaEvent.RejoinStarted;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaReinstated;
import dev.holdfast.commands.event.ReplicaEvent.ResyncRequired;
import dev.holdfast.commands.event.ReplicaEvent.ResyncStarted;
import dev.holdfast.commands.event.RequestEvent;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.event.RequestEvent.RequestRefused;
import dev.holdfast.commands.event.RingEvent.RingJoinFailed;
import dev.holdfast.commands.event.RingEvent.RingJoinStarted;
import dev.holdfast.commands.event.ScrubEvent;
import dev.holdfast.commands.event.UpgradeEvent.RollbackStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeFinished;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeStarted;
import dev.holdfast.commands.event.VolumeEvent.AttachRequested;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.event.VolumeEvent.DetachRequested;
import dev.holdfast.commands.event.VolumeEvent.DifferenceFound;
import dev.holdfast.commands.event.VolumeEvent.IoHeld;
import dev.holdfast.commands.event.VolumeEvent.IoResumed;
import dev.holdfast.commands.event.VolumeEvent.RefreshRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeFaulted;
import dev.holdfast.commands.event.VolumeEvent.VolumeLost;
import dev.holdfast.commands.event.VolumeEvent.VolumeRecovered;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.event.VolumeEvent.VolumeUpdated;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Limits;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The words for events and operations. A type that has none here is named as it is stored. */
final class Phrases {
    private Phrases() {}

    static boolean isPlumbing(Event event) {
        return type(event).startsWith("internal.");
    }

    /** Whether the event says no more than that its operation was asked for. */
    static boolean isRequest(Event event) {
        return event instanceof CreateRequested
                || event instanceof AttachRequested
                || event instanceof DetachRequested
                || event instanceof DeleteRequested
                || event instanceof ScrubEvent.ScrubRequested
                || LayoutPhrases.aim(event, "").isPresent()
                || BackupPhrases.aim(event, "").isPresent();
    }

    /** When it happened, which for a failure may be long before it was recorded. */
    static String time(Logged logged) {
        Instant dropped = logged.event() instanceof ReplicaFailed failed ? failed.happenedAt() : null;
        return TimeSpan.show(dropped != null && dropped.isBefore(logged.time()) ? dropped : logged.time());
    }

    /** The event as an entry of a history. */
    static String sentence(Logged logged) {
        if (logged.event() instanceof ControlPlaneOutage outage) {
            return "From " + TimeSpan.show(outage.from()) + " until " + TimeSpan.show(outage.until())
                    + ", the control plane was away, and could record nothing.";
        }
        String recorded = TimeSpan.show(logged.time());
        return "At " + time(logged) + ", " + clause(logged) + "."
                + (recorded.equals(time(logged)) ? "" : " That was recorded at " + recorded + ".");
    }

    /** To follow how things stood at a moment in the outage. */
    static String lastKnown(ControlPlaneOutage outage) {
        return "That is only what was last known, as the control plane has been away since "
                + TimeSpan.show(outage.from()) + ".";
    }

    static String note(@Nullable String note) {
        return note == null ? "" : " with the reason \"" + note + "\"";
    }

    static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    static String list(Collection<?> items) {
        return items.stream().map(Object::toString).distinct().collect(joining(", "));
    }

    /** Another program's sentence, made to stand inside one of ours. */
    static String aside(String sentence) {
        return " (" + sentence.strip().replaceFirst("\\.$", "") + ")";
    }

    static String noun(OperationKind kind) {
        return switch (kind) {
            case REMOVE_REPLICA -> "replica removal";
            case REMOVE_NODE -> "node removal";
            case START_MAINTENANCE -> "request for maintenance";
            case EXPAND -> "expansion";
            case DELETE_SNAPSHOT -> "snapshot deletion";
            case RECOVER -> "recovery";
            case FOLLOW -> "update from a backup";
            case PROMOTE -> "promotion";
            case SET_TARGET -> "change of a backup target";
            case REMOVE_TARGET -> "removal of a backup target";
            case DELETE_BACKUP -> "backup deletion";
            case VERIFY_BACKUP -> "backup verification";
            case FINALISE -> "finalisation";
            case SETTINGS -> "change of settings";
            case ENABLE_RING -> "enabling of the ring";
            case REPAIR_RING -> "ring repair";
            case RECOVER_RING -> "ring recovery";
            default -> TypeNames.spell(kind);
        };
    }

    static String withArticle(OperationKind kind) {
        return ("aeiou".contains(noun(kind).substring(0, 1)) ? "an " : "a ") + noun(kind);
    }

    /** To follow "is". */
    static String state(Enum<?> state) {
        String word = TypeNames.spell(state);
        if (state == NodeState.MAINTENANCE) {
            return "in " + word;
        }
        return word.matches("creating|deleting|removing") ? "being " + word.replaceFirst("ing$", "ed") : word;
    }

    /** What the operation set out to do, to follow "asked to". */
    static String aim(Logged started, @Nullable Logged requested) {
        String subject = subject(started);
        OperationKind kind = ((OperationStarted) started.event()).kind();
        Event request = requireNonNullElse(requested, started).event();
        Optional<String> ofLayout = LayoutPhrases.aim(request, subject).or(() -> BackupPhrases.aim(request, subject));
        if (ofLayout.isPresent()) {
            return ofLayout.get();
        } else if (kind == OperationKind.RECONFIGURE || kind == OperationKind.RECOVER) {
            return aimOf(kind, subject, request);
        } else if (request instanceof CreateRequested create) {
            return "create " + subject + " (" + create.sizeBytes() + ", " + count(create.replicaCount(), "replica")
                    + limits(create.limits()) + ")"
                    + (create.from() == null ? "" : " from " + VolumeSource.describe(create.from()));
        } else if (request instanceof VolumeUpdated updated) {
            return "update " + subject + " (" + count(updated.replicaCount(), "replica")
                    + (updated.labels().isEmpty() ? "" : "; labels " + list(new TreeMap<>(updated.labels()).entrySet()))
                    + (updated.nodeTags().isEmpty() ? "" : "; node tags " + list(updated.nodeTags()))
                    + limits(updated.limits()) + ")";
        } else if (request instanceof AttachRequested attach) {
            return (attach.replaces() == null ? "attach " : "move ") + subject + " to " + attach.node();
        } else if (request instanceof DetachRequested detach) {
            return "detach " + subject + " from " + detach.node();
        } else if (request instanceof RebuildStarted rebuild) {
            return "rebuild a replica of " + subject + " on " + rebuild.target().node();
        } else if (request instanceof ResyncStarted resync) {
            return "resynchronise the replica of " + subject + " on " + resync.node();
        } else if (request instanceof RejoinStarted rejoin) {
            return "let the replica of " + subject + " on " + rejoin.node() + " catch up";
        } else if (request instanceof RemovalRequested removal) {
            return "remove the replica of " + subject + " on " + removal.node();
        } else if (request instanceof VolumeSalvaged salvaged) {
            return "salvage " + subject + " from its out-of-date replica on " + salvaged.node();
        } else if (request instanceof DifferenceFound found) {
            return "mend a difference of " + subject + " on " + found.node()
                    + aside(TypeNames.named(found.difference().getClass()).value());
        } else if (request instanceof NodeRemovalRequested removal) {
            return (removal.drain() ? "drain and remove " : "remove ")
                    + removal.node()
                    + (removal.lose().isEmpty() ? "" : ", accepting the loss of " + list(removal.lose()));
        } else if (request instanceof ZoneAssigned assigned) {
            return "put " + subject + " in "
                    + (assigned.zone() == null ? "its agent's zone" : "the zone " + assigned.zone());
        } else if (request instanceof UpgradeStarted upgrade) {
            return "upgrade the cluster to " + upgrade.plan().version();
        } else if (request instanceof SettingsChanged changed) {
            return "change the settings to " + changed.settings().toString().replaceAll("^\\w+\\[|]$", "");
        }
        return aimOf(kind, subject, request);
    }

    /** It has no default, so a new kind does not compile until it is given its sentence. */
    private static String aimOf(OperationKind kind, String subject, Event request) {
        return switch (kind) {
            case CREATE, UPDATE, DELETE, ATTACH, DETACH, SALVAGE, CORDON, UNCORDON, DRAIN, RECLAIM, UNINSTALL ->
                noun(kind) + " " + subject;
            case JOIN ->
                "give " + (request instanceof RingJoinStarted join ? join.node() : subject) + " a seat in the ring";

            case PAUSE, RESUME, FINALISE -> TypeNames.spell(kind) + " the upgrade";
            case ROLLBACK -> "roll the upgrade back";
            case SNAPSHOT -> "take a snapshot of " + subject + " that it had already";
            case DELETE_SNAPSHOT -> "delete a snapshot of " + subject + " that was gone already";
            case REBUILD -> "rebuild a replica of " + subject;
            case REMOVE_REPLICA -> "remove a replica of " + subject;
            case RECONCILE -> "mend a difference of " + subject;
            case SETTINGS -> "change the settings";
            case ENABLE_RING -> "enable the ring";
            case REPAIR_RING -> "repair the ring";
            case RECOVER_RING -> "recover the ring";
            case RECONFIGURE -> "start a new engine for " + subject;
            case RECOVER ->
                "recover " + subject + " from what the nodes record"
                        + (request instanceof VolumeAdopted adopted ? aside(adopted.detail()) : "");
            case RESYNC -> "resynchronise a replica of " + subject;
            case REJOIN -> "let a replica of " + subject + " catch up";
            case SCRUB ->
                "scrub " + subject
                        + (request instanceof ScrubEvent.ScrubRequested asked && asked.prefer() != null
                                ? ", preferring its replica on "
                                        + asked.prefer().node()
                                : "");
            case EXPAND -> "expand " + subject;
            case REVERT -> "revert " + subject + " to a snapshot";
            case CLONE -> "serve a snapshot of " + subject + " to a clone";
            case EXPORT -> "export " + subject;
            case BACKUP -> "take a backup of " + subject + " that it had already";
            case FOLLOW -> "bring the standby " + subject + " to a later backup";
            case PROMOTE -> "promote " + subject + ", which was no standby";
            case SET_TARGET -> "set the backup target " + subject;
            case REMOVE_TARGET -> "remove the backup target " + subject;
            case DELETE_BACKUP -> "delete a backup from " + subject;
            case VERIFY_BACKUP -> "verify a backup on " + subject;
            case CLEAN_UP -> "clean the backup target " + subject + " up";
            case REMOVE_NODE -> "remove " + subject;
            case START_MAINTENANCE ->
                "take " + subject + " into maintenance"
                        + (request instanceof MaintenanceRequested asked
                                        && !asked.except().isEmpty()
                                ? ", accepting the downtime of " + list(asked.except())
                                : "");
            case MAINTENANCE ->
                request instanceof MaintenanceStarted
                        ? "keep " + subject + " in maintenance"
                        : "end the maintenance of " + subject + ", which was in none";
            case UPGRADE -> "upgrade the cluster";
        };
    }

    /** What happened, as a clause. */
    static String clause(Logged logged) {
        Event event = logged.event();
        String subject = subject(logged);
        Actor actor = logged.recorded().origin().actor();
        if (event instanceof ReplicaFailed failed) {
            return "the replica of " + subject + " on " + failed.node() + " failed"
                    + aside(TypeNames.spell(failed.cause()) + ": " + failed.detail());
        } else if (event instanceof RemovalRequested removal) {
            return "the replica on " + removal.node() + " was to be removed";
        } else if (event instanceof VolumeUpdated updated) {
            return subject + " was to have " + count(updated.replicaCount(), "replica");
        } else if (event instanceof VolumeFaulted faulted) {
            return "no in-sync replica of " + subject + " could be used" + aside(faulted.detail());
        } else if (event instanceof VolumeAdopted) {
            return subject + " was taken over as the nodes recorded it";
        } else if (event instanceof ClusterRecovered recovered) {
            return "the cluster was recovered from the " + TypeNames.spell(recovered.source())
                    + ", and went on as generation " + recovered.generation();
        } else if (event instanceof IoHeld held) {
            return "no replica of " + subject + " answered " + held.node() + ", so its I/O waited";
        } else if (event instanceof IoResumed) {
            return "the I/O of " + subject + " went on";
        } else if (event instanceof VolumeRecovered) {
            return "an in-sync replica of " + subject + " came back";
        } else if (event instanceof VolumeLost lost) {
            return "the last in-sync replica of " + subject + " was lost with " + lost.node();
        } else if (event instanceof VolumeSalvaged salvaged) {
            return subject + " was salvaged from " + salvaged.node() + ", and its newer replicas were given up";
        } else if (event instanceof ResyncRequired || event instanceof ReplicaReinstated) {
            return "its replicas, which may differ in unflushed writes, were marked for a resync";
        } else if (event instanceof RefreshRequested refresh) {
            return subject + " was to be served by version " + refresh.version() + " on " + refresh.node();
        } else if (event instanceof DetachRequested detach) {
            return subject + " began to detach from " + detach.node();
        } else if (event instanceof OperationStarted started) {
            return withArticle(started.kind()) + " of " + subject + " began";
        } else if (event instanceof EngineCrashed crashed) {
            return "the engine on " + crashed.node()
                    + (crashed.cause() == null
                            ? " died"
                            : crashed.cause() == Finding.EngineLost.Cause.DISCONNECTED
                                    ? " lost its connections"
                                    : " was of an earlier release");
        } else if (event instanceof OrderAnswered answered) {
            return actor + " answered an order"
                    + (answered.outcome() instanceof Outcome.Failed failed
                            ? " with a failure" + aside(failed.detail())
                            : "");
        } else if (event instanceof OperationEvent.StepStarted started) {
            return "the step " + TypeNames.spell(started.step()) + " began";
        } else if (event instanceof StepOverdue overdue) {
            return "the step " + TypeNames.spell(overdue.step()) + " ran out of time";
        } else if (event instanceof CancelRequested cancel) {
            return actor + " cancelled " + cancel.operationId() + note(cancel.note());
        } else if (event instanceof MaintenanceEndRequested end) {
            return actor + " asked to end the maintenance of " + end.node() + note(end.note());
        } else if (event instanceof RequestEvent.TokenIssued issued) {
            return actor + " issued the " + issued.role() + " token " + issued.name() + note(issued.note());
        } else if (event instanceof RequestEvent.TokenRevoked revoked) {
            return actor + " revoked the " + revoked.role() + " token " + revoked.name() + note(revoked.note());
        } else if (event instanceof RequestEvent.KeyRotationStarted rotation) {
            return actor + " began to rotate the keys for NBD" + note(rotation.note());
        } else if (event instanceof RequestRefused refused) {
            return actor + " sent " + refused.method() + " " + refused.path() + note(refused.note())
                    + ", and was refused" + aside(refused.code() + ": " + refused.detail());
        }
        return LayoutPhrases.clause(event, subject)
                .or(() -> ScrubPhrases.clause(event, subject))
                .or(() -> BackupPhrases.clause(event, subject))
                .orElseGet(() -> ofMembership(event, subject));
    }

    private static String ofMembership(Event event, String subject) {
        if (event instanceof ReachabilityChanged changed) {
            return subject
                    + (changed.reachable()
                            ? " became reachable"
                            : " became unreachable, as its agent's heartbeats had stopped");
        } else if (event instanceof NodeAdmitted admitted) {
            return admitted.node() + " joined the cluster as " + admitted.node().id();
        } else if (event instanceof NodeDescribed described) {
            return subject + " reported version " + described.version() + " and "
                    + count(described.disks().size(), "disk");
        } else if (event instanceof CordonChanged changed) {
            return subject + (changed.cordoned() ? " was cordoned" : " was uncordoned");
        } else if (event instanceof NodeEvent.NodeReclaimed reclaimed) {
            return subject + " was reclaimed by an agent at " + reclaimed.address() + " that had its disks";
        } else if (event instanceof DrainStarted) {
            return subject + " was to be drained";
        } else if (event instanceof NodeRemovalRequested removal) {
            return removal.node() + " was to be removed";
        } else if (event instanceof NodeRemoved removed) {
            return removed.node() + " left the cluster";
        } else if (event instanceof NodeRetired) {
            return "the identity of " + subject + " was retired";
        } else if (event instanceof RingJoinFailed failed) {
            return failed.node() + " could not join the ring" + aside(failed.detail());
        } else if (event instanceof UpgradeNodeStarted started) {
            return started.node() + " began its move to " + started.version();
        } else if (event instanceof UpgradeNodeFinished finished) {
            return finished.node() + " finished its move to " + finished.version();
        } else if (event instanceof RollbackStarted rollback) {
            return "the upgrade began to roll back" + aside(rollback.reason().detail());
        }
        return "the event " + type(event) + " was recorded for " + subject;
    }

    static String subject(Logged logged) {
        return requireNonNullElse(logged.recorded().subject(), "the cluster");
    }

    static String type(Event event) {
        return TypeNames.named(event.getClass()).value();
    }

    private static String limits(@Nullable Limits limits) {
        return limits != null && limits.any() ? "; limited to " + limits.describe() : "";
    }
}
