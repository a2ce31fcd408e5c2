package dev.holdfast.projections.audit;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeOrderEvent;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.OperationEvent.CancelRequested;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OperationEvent.StepOverdue;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.VolumeEvent.RefreshRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeUpdated;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.value.TypeNames;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows an event back to whoever set it off, and puts that in words. */
final class Causes {
    /** What is told is near the end of what was read. An older cause is fetched again. */
    private static final int REMEMBERED = 10_000;

    /** An operation that led to another, which led to another, is as far as a sentence can go. */
    private static final int MAX_HOPS = 3;

    /** 0.3.0 recorded an export's temporary snapshot first, as the caller's request with these words, and the export as its effect. */
    private static final String STORED_EXPORT_NOTE = "Is only for an export.";

    private final Trail trail;
    private final long upTo;
    private final Map<EventId, Logged> events = latest();
    private final Map<OperationId, Logged> starts = latest();

    Causes(Trail trail, long upTo) {
        this.trail = trail;
        this.upTo = upTo;
    }

    void remember(Logged logged) {
        events.put(logged.recorded().id(), logged);
        if (logged.event() instanceof OperationStarted started) {
            starts.put(started.operationId(), logged);
        }
    }

    Optional<Logged> find(@Nullable EventId id) {
        return id == null
                ? Optional.empty()
                : Optional.ofNullable(
                        events.computeIfAbsent(id, unused -> trail.find(id).orElse(null)));
    }

    /** Whether a caller asked for the operation itself, and not for another that led to it. */
    static boolean wasAskedFor(Logged started) {
        Origin origin = started.recorded().origin();
        OperationStarted start = (OperationStarted) started.event();
        boolean madeUp = start.kind() == OperationKind.SNAPSHOT && STORED_EXPORT_NOTE.equals(start.note());
        return origin.actor().isPerson()
                && !madeUp
                && (origin.causedBy() == null || start.kind() == OperationKind.EXPORT);
    }

    /** To follow "because": what happened and when, and the request that was behind it. */
    String of(Logged cause) {
        Optional<Logged> request = requestBehind(cause);
        if (request.isEmpty() || cause.event() instanceof CancelRequested) {
            return Phrases.clause(cause) + " at " + Phrases.time(cause);
        }
        Logged started = request.get();
        Origin origin = started.recorded().origin();
        if (saysNothing(cause.event())) {
            return "of " + describe(started);
        } else if ((cause.event() instanceof RemovalRequested || cause.event() instanceof VolumeUpdated)
                && Objects.equals(
                        origin.operationId(), cause.recorded().origin().operationId())) {
            return origin.actor() + " asked at " + Phrases.time(started) + " to " + Phrases.aim(started, cause)
                    + Phrases.note(((OperationStarted) started.event()).note());
        }
        return Phrases.clause(cause) + " in the course of " + describe(started);
    }

    /** Whether it adds nothing to the request that is behind it. */
    private static boolean saysNothing(Event event) {
        return (event instanceof OperationEvent && !(event instanceof StepOverdue))
                || event instanceof NodeOrderEvent
                || event instanceof RefreshRequested
                || Phrases.isRequest(event);
    }

    /** To follow "was compensated" or "failed". */
    String of(Reason reason) {
        Optional<Logged> named = find(reason.eventId());
        if (named.isPresent()
                && named.get().event() instanceof CancelRequested cancel
                && reason.code() == Reason.Code.CANCELLED) {
            return " because " + named.get().recorded().origin().actor() + " cancelled it at "
                    + Phrases.time(named.get()) + Phrases.note(cancel.note());
        } else if (reason.code() == Reason.Code.CANCELLED
                && named.flatMap(this::requestBehind).isPresent()) {
            return " because of " + describe(named.flatMap(this::requestBehind).orElseThrow());
        } else if (named.isEmpty() || reason.code() != Reason.Code.OVERTAKEN) {
            return Phrases.aside(TypeNames.spell(reason.code()) + ": " + reason.detail());
        }
        Logged cause = named.get();
        return requestBehind(cause)
                .filter(request -> saysNothing(cause.event())
                        || cause.recorded().origin().actor().isPerson())
                .map(request -> " because " + describe(request) + ", overtook it")
                .orElseGet(() -> " because it was overtaken when " + of(cause));
    }

    /** Such as "a detach, asked for by admin at ...". */
    private static String describe(Logged started) {
        OperationStarted start = (OperationStarted) started.event();
        return Phrases.withArticle(start.kind()) + ", asked for by "
                + started.recorded().origin().actor() + " at " + Phrases.time(started) + Phrases.note(start.note());
    }

    /** The start of the operation that a caller asked for, if the event goes back to one. */
    private Optional<Logged> requestBehind(Logged event) {
        Optional<Logged> next = Optional.of(event);
        for (int hop = 0; hop < MAX_HOPS && next.isPresent(); hop++) {
            if (!next.get().recorded().origin().initiatedBy().isPerson()) {
                return Optional.empty();
            }
            Logged first = startOf(next.get()).orElse(next.get());
            if (first.event() instanceof OperationStarted && wasAskedFor(first)) {
                return Optional.of(first);
            }
            next = find(first.recorded().origin().causedBy());
        }
        return Optional.empty();
    }

    private Optional<Logged> startOf(Logged event) {
        OperationId id = event.recorded().origin().operationId();
        if (id != null && !starts.containsKey(id)) {
            trail.scan(Search.of(id), upTo, this::remember);
        }
        return Optional.ofNullable(id).map(starts::get);
    }

    private static <K> Map<K, Logged> latest() {
        return new LinkedHashMap<>() {
            @Override
            protected boolean removeEldestEntry(Map.Entry<K, Logged> eldest) {
                return size() > REMEMBERED;
            }
        };
    }
}
