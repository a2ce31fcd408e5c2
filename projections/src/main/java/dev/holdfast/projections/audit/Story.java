package dev.holdfast.projections.audit;

import dev.holdfast.commands.event.ClusterEvent.MaintenanceEndRequested;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.RecoveryEvent.ClusterRecovered;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.RingEvent.RingJoinFailed;
import dev.holdfast.commands.event.UpgradeEvent.RollbackStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeFinished;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeStarted;
import dev.holdfast.commands.event.VolumeEvent.DetachRequested;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.event.VolumeEvent.IoHeld;
import dev.holdfast.commands.event.VolumeEvent.IoResumed;
import dev.holdfast.commands.event.VolumeEvent.VolumeFaulted;
import dev.holdfast.commands.event.VolumeEvent.VolumeLost;
import dev.holdfast.commands.event.VolumeEvent.VolumeRecovered;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what happened from events in order, and tells the latest of it. Memory does not grow with the history. */
final class Story {
    /** {@code account} is absent for an event that is told by itself. */
    private record Item(Logged first, @Nullable Account account) {}

    private final Causes causes;
    private final Question question;
    private final Predicate<Logged> wanted;
    private final Map<OperationId, Account> running = new LinkedHashMap<>();
    private final Deque<Item> latest = new ArrayDeque<>();

    /** What destroyed data is told even when later entries have crowded it out. */
    private final Deque<Item> losses = new ArrayDeque<>();

    private long omitted;

    /** {@code wanted} is asked of each entry's first event. */
    Story(Causes causes, Question question, Predicate<Logged> wanted) {
        this.causes = causes;
        this.question = question;
        this.wanted = wanted;
    }

    /** {@code need} is what a repair that starts with this event makes up for. */
    void on(Logged logged, @Nullable Logged need) {
        causes.remember(logged);
        Event event = logged.event();
        if (event instanceof OperationStarted started) {
            Account account = new Account(logged, need);
            running.put(started.operationId(), account);
            add(new Item(logged, account));
            return;
        }
        Account account = running.get(logged.recorded().origin().operationId());
        if (account != null) {
            account.on(logged);
        }
        if (event instanceof OperationEnded ended) {
            running.remove(ended.operationId());
        } else if (standsOut(logged)) {
            add(new Item(logged, null));
        }
    }

    Optional<Account> accountOf(@Nullable OperationId id) {
        return Optional.ofNullable(running.get(id));
    }

    Set<OperationId> running() {
        return running.keySet();
    }

    List<Explanation.Entry> entries() {
        return Stream.concat(losses.stream(), latest.stream())
                .map(item -> new Explanation.Entry(
                        item.first().position(),
                        item.first().recorded().origin().operationId(),
                        item.account() == null ? Phrases.sentence(item.first()) : tell(item.account())))
                .toList();
    }

    long omitted() {
        return omitted;
    }

    /** Who started the operation and why, without its outcome. */
    String beginning(Account account) {
        Logged started = account.started;
        String when = "At " + Phrases.time(started) + ", ";
        return Causes.wasAskedFor(started)
                ? when + started.recorded().origin().actor() + " asked to " + Phrases.aim(started, account.request)
                        + Phrases.note(account.start.note()) + "."
                : when + "Holdfast began to " + Phrases.aim(started, account.request) + motive(account) + ".";
    }

    String outcome(Account account) {
        String it = "The " + Phrases.noun(account.start.kind());
        String reason = account.reason == null ? "" : causes.of(account.reason);
        Logged ended = account.ended;
        if (ended == null) {
            return it + (account.reason == null ? " is running." : " is being undone" + reason + ".");
        }
        return it
                + switch (((OperationEnded) ended.event()).state()) {
                    case FAILED -> " failed" + reason + ".";
                    case COMPENSATED -> " was compensated" + reason + ".";
                    default ->
                        account.unclean
                                ? " succeeded, but no flush was confirmed, so unflushed writes may be lost."
                                : " succeeded.";
                };
    }

    private String tell(Account account) {
        return beginning(account) + " " + outcome(account);
    }

    private String motive(Account account) {
        Logged request = account.request;
        if (request != null && request.event() instanceof DetachRequested detach && detach.reason() != null) {
            return ", because the attachment could not go on"
                    + causes.of(detach.reason()).replaceFirst("^ because", ":");
        }
        if (request != null && request.event() instanceof RollbackStarted rollback) {
            return Phrases.aside(rollback.reason().detail());
        }
        // The reconfigure that starts an engine for a repair comes before it, but is not its reason.
        Optional<Logged> cause = Optional.ofNullable(account.need)
                .or(() -> causes.find(account.started.recorded().origin().causedBy())
                        .filter(before -> !(before.event() instanceof OperationStarted started
                                && started.kind() == OperationKind.RECONFIGURE)));
        if (cause.isPresent()) {
            return ", because " + causes.of(cause.get());
        } else if (account.start.note() != null) {
            return Phrases.aside(account.start.note());
        }
        return switch (account.start.kind()) {
            case REMOVE_REPLICA -> ", because enough others were in sync";
            case REBUILD -> ", so that one could leave a node that was being drained or removed";
            default -> "";
        };
    }

    /** Failures and turns of an upgrade matter even as part of an operation. Whatever belongs to none has no other place. */
    private static boolean standsOut(Logged logged) {
        Event event = logged.event();
        return event instanceof ReplicaFailed
                || event instanceof VolumeFaulted
                || event instanceof VolumeRecovered
                || event instanceof IoHeld
                || event instanceof IoResumed
                || event instanceof VolumeLost
                || event instanceof ClusterRecovered
                || event instanceof RingJoinFailed
                || event instanceof UpgradeNodeStarted
                || event instanceof UpgradeNodeFinished
                || event instanceof RollbackStarted
                || event instanceof NodeRemoved
                || event instanceof MaintenanceEndRequested
                || (logged.recorded().origin().operationId() == null
                        && !Phrases.isPlumbing(event)
                        && !(event instanceof HealthChanged || event instanceof ReplicaEvent));
    }

    private void add(Item item) {
        Instant since = question.since();
        if ((since == null || !item.first().time().isBefore(since)) && wanted.test(item.first())) {
            latest.add(item);
        }
        if (latest.size() > question.limit()) {
            Item oldest = latest.remove();
            if (isLoss(oldest.first().event())) {
                losses.add(oldest);
            } else {
                omitted++;
            }
        }
        if (losses.size() > question.limit()) {
            losses.remove();
            omitted++;
        }
    }

    private static boolean isLoss(Event event) {
        return event instanceof VolumeLost
                || (event instanceof OperationStarted started
                        && List.of(
                                        OperationKind.DELETE,
                                        OperationKind.SALVAGE,
                                        OperationKind.REVERT,
                                        OperationKind.RECOVER,
                                        OperationKind.REMOVE_NODE)
                                .contains(started.kind()));
    }
}
