package dev.holdfast.projections.audit;

import static java.util.stream.Collectors.joining;

import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Times;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.index.Mentions;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What to look for in the audit trail. An event has to match all that is given; no {@code types} means any. */
public record Search(
        @Nullable VolumeName volume,
        @Nullable NodeName node,
        @Nullable OperationId operation,
        @Nullable Actor actor,
        @Nullable Actor initiatedBy,
        List<String> types,
        @Nullable Instant since,
        @Nullable Instant until) {
    public static final Search ALL = new Search(null, null, null, null, null, List.of(), null, null);

    /** All that a node's view needs in order to tell whether the node answers, and the outages, in which nobody could tell. */
    static final Search REACHABILITY = of(
            null,
            List.of(
                    TypeNames.named(NodeEvent.NodeDescribed.class).value(),
                    TypeNames.named(NodeEvent.ReachabilityChanged.class).value(),
                    TypeNames.named(ControlPlaneOutage.class).value()));

    static final Search OUTAGES =
            of(null, List.of(TypeNames.named(ControlPlaneOutage.class).value()));

    public Search {
        requireInOrder(since, until);
    }

    /** Reads filters as they are typed. {@code zone} is for times that name none. */
    public static Search parse(
            @Nullable String volume,
            @Nullable String node,
            @Nullable String operation,
            @Nullable String actor,
            @Nullable String initiatedBy,
            @Nullable String types,
            @Nullable String since,
            @Nullable String until,
            Instant now,
            ZoneId zone) {
        return new Search(
                volume == null ? null : new VolumeName(volume),
                node == null ? null : new NodeName(node),
                operation == null ? null : new OperationId(operation),
                actor(actor),
                actor(initiatedBy),
                types(types),
                since == null ? null : Times.parse(since, now, zone).first(),
                until == null ? null : Times.parse(until, now, zone).last());
    }

    static Search of(VolumeName volume) {
        return new Search(volume, null, null, null, null, List.of(), null, null);
    }

    static Search failuresSince(Instant time) {
        List<String> types = List.of(TypeNames.named(ReplicaFailed.class).value());
        return new Search(null, null, null, null, null, types, time, null);
    }

    static Search of(OperationId operation) {
        return new Search(null, null, operation, null, null, List.of(), null, null);
    }

    static Search of(@Nullable NodeName node, List<String> types) {
        return new Search(null, node, null, null, null, types, null, null);
    }

    /** Reads names separated by commas. Each is a type, bare or as the API gives it, or a family such as {@code rebuild}. */
    private static List<String> types(@Nullable String given) {
        return given == null
                ? List.of()
                : Stream.of(given.split(",", -1))
                        .flatMap(name -> family(name).stream())
                        .distinct()
                        .toList();
    }

    /** Actors are lower case throughout. */
    private static @Nullable Actor actor(@Nullable String given) {
        if (given != null && !given.strip().matches("[!-~]{1,100}")) {
            throw RefusalCode.INVALID_VALUE.exception(
                    Refusal.quote(given) + " is not an actor.", "Give one such as admin, holdfast or node:node-1.");
        }
        return given == null ? null : Actor.parse(given);
    }

    public boolean matches(Logged logged) {
        Origin origin = logged.recorded().origin();
        return (volume == null || Mentions.volume(logged).equals(Optional.of(volume.value())))
                && (operation == null || operation.equals(origin.operationId()))
                && (actor == null || actor.equals(origin.actor()))
                && (initiatedBy == null || initiatedBy.equals(origin.initiatedBy()))
                && (types.isEmpty() || types.contains(Phrases.type(logged.event())))
                && (since == null || !logged.time().isBefore(since))
                && (until == null || !logged.time().isAfter(until))
                && (node == null || Mentions.nodes(logged).contains(node.value()));
    }

    static void requireInOrder(@Nullable Instant since, @Nullable Instant until) {
        if (since != null && until != null && since.isAfter(until)) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The period starts at " + since + ", after its end at " + until + ".",
                    "Give the earlier time as 'since'.");
        }
    }

    private static List<String> family(String given) {
        String name = given.strip().toLowerCase(Locale.ROOT).replaceAll("^dev\\.holdfast\\.|\\.v\\d+$|\\.\\*$", "");
        Set<String> known = EventTypes.all().keySet();
        List<String> found = known.stream()
                .filter(type -> type.equals(name) || type.startsWith(name + "."))
                .toList();
        if (found.isEmpty()) {
            String families = known.stream()
                    .map(type -> type.substring(0, type.indexOf('.')))
                    .distinct()
                    .collect(joining(", "));
            throw RefusalCode.INVALID_VALUE.exception(
                    Refusal.quote(given) + " is not a type of event.",
                    "Give a type such as volume.deleted, or one of the families " + families + ".");
        }
        return found;
    }
}
