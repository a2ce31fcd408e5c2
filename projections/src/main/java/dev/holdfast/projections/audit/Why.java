package dev.holdfast.projections.audit;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.index.Mentions;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.membership.UnreachableNodes;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.projections.volume.VolumeHealth;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** Explains a volume, a node or an operation from its events and their causes. It reads only the events of what it is asked about, unless that waits. */
public final class Why {
    private static final int NAMES_SHOWN = 20;

    /** A node's bookkeeping, and the routine of the volumes on it, would bury its own story. */
    private static final List<String> OF_NODES = EventTypes.all().keySet().stream()
            .filter(type -> !type.matches("(internal|volume|replica|rebuild)\\..*|node\\.(space|slot)-.*")
                    || type.matches("replica.failed|volume.lost"))
            .toList();

    private final Trail trail;
    private final Question question;
    private final Trail.Mark mark;
    private final Instant now;
    private final Causes causes;

    private Why(Trail trail, Question question, Instant now) {
        this.trail = trail;
        this.question = question;
        this.mark = question.at().in(trail);
        this.now = question.at().position() == null
                ? requireNonNullElse(question.at().time(), now)
                : mark.time();
        this.causes = new Causes(trail, mark.position());
    }

    /** {@code now} is when the trail ends: the clock's time for a server, and the last event's for an export. */
    public static Explanation answer(Trail trail, Question question, Instant now) {
        Why why = new Why(trail, question, now);
        Explanation.Kind kind = question.kind();
        if (kind == Explanation.Kind.OPERATION) {
            return why.operation(new OperationId(question.name()))
                    .orElseThrow(() -> why.unknown(RefusalCode.OPERATION_NOT_FOUND, "operation"));
        } else if (kind == Explanation.Kind.NODE) {
            return why.node(new NodeName(question.name()))
                    .orElseThrow(() -> why.unknown(RefusalCode.NODE_NOT_FOUND, "node"));
        }
        return why.volume(new VolumeName(question.name()))
                .or(() -> kind == null ? why.node(new NodeName(question.name())) : Optional.empty())
                .orElseThrow(
                        () -> why.unknown(RefusalCode.VOLUME_NOT_FOUND, kind == null ? "volume or node" : "volume"));
    }

    private Optional<Explanation> volume(VolumeName name) {
        Story story = new Story(causes, question, first -> true);
        Reachability nodes = new Reachability(trail, mark.position());
        VolumeHistory history = new VolumeHistory(story, nodes.unreachable());
        trail.scan(Search.of(name), mark.position(), logged -> {
            nodes.advanceTo(logged.position(), history::onSurroundings);
            history.on(logged);
        });
        nodes.advanceTo(mark.position(), history::onSurroundings);
        Hindsight hindsight = new Hindsight(trail, question.at(), mark);
        hindsight.outage().ifPresent(history::endIn);
        history.volume().map(hindsight::lateEventsOf).orElse(List.of()).forEach(history::on);
        return history.volume()
                .map(volume -> explanation(
                        Explanation.Kind.VOLUME,
                        history.state(volume, causes),
                        waitsOf(new VolumeHealth(volume, nodes.unreachable()), history.running()),
                        story));
    }

    private List<String> waitsOf(VolumeHealth health, List<OperationView> running) {
        VolumeView volume = health.volume();
        boolean needsRepair = volume.needsAttention()
                && volume.health() != Health.HEALTHY
                && volume.repairs().running().isEmpty();
        List<String> sentences = new ArrayList<>();
        if (volume.exists() && volume.health() != Health.FAULTED) {
            health.ofNodes().forEach(condition -> sentences.add(condition.detail()));
        }
        if (!running.isEmpty() || needsRepair) {
            Waits waits = new Waits(trail.surroundings(mark.position()), now);
            running.forEach(operation -> sentences.add(waits.of(operation)));
            sentences.addAll(needsRepair ? waits.ofRepair(volume) : List.of());
        }
        volume.replicas().stream()
                .filter(replica -> replica.state() == ReplicaState.DELETING && running.isEmpty())
                .forEach(replica -> sentences.add(
                        "The deletion of its replica on " + replica.placement().node()
                                + " waits on that node. The node's return, or its removal, would free the space."));
        return sentences;
    }

    private Optional<Explanation> operation(OperationId id) {
        Story story = new Story(
                causes,
                new Question(question.kind(), question.name(), question.at(), null, question.limit()),
                first -> id.equals(first.recorded().origin().operationId()));
        List<Logged> first = new ArrayList<>();
        List<OperationView> view = new ArrayList<>();
        trail.scan(Search.of(id), mark.position(), logged -> {
            if (logged.event() instanceof OperationStarted) {
                first.add(logged);
                view.add(OperationView.fold(null, logged));
            } else if (!first.isEmpty() && first.get(0).aggregateId().equals(logged.aggregateId())) {
                view.set(0, OperationView.fold(view.get(0), logged));
            }
        });
        if (first.isEmpty()) {
            return Optional.empty();
        }
        // What a repair makes up for is in the events before its own.
        Optional<VolumeName> volume = Mentions.volume(first.get(0)).map(VolumeName::new);
        trail.scan(
                volume.map(Search::of).orElseGet(() -> Search.of(id)),
                mark.position(),
                volume.isPresent()
                        ? new VolumeHistory(story, UnreachableNodes.NONE)::on
                        : logged -> story.on(logged, null));
        OperationView operation = view.get(0);
        List<String> waiting = operation.hasEnded()
                ? List.of()
                : List.of(new Waits(trail.surroundings(mark.position()), now).of(operation));
        return Optional.of(explanation(Explanation.Kind.OPERATION, state(operation), waiting, story));
    }

    private static List<String> state(OperationView operation) {
        OperationView.Header header = operation.header();
        Instant ended = operation.endedAt();
        String summary = header.id() + " is " + Phrases.withArticle(header.kind()) + " of "
                + (header.target().equals("cluster") && header.targetType() == AggregateType.CLUSTER ? "the " : "")
                + header.target() + ", which "
                + (ended == null
                        ? "is running."
                        : (operation.state() == OperationState.COMPENSATED ? "was " : "")
                                + TypeNames.spell(operation.state()) + " at " + TimeSpan.show(ended) + ".");
        String steps = operation.steps().stream()
                .map(step -> TypeNames.spell(step.step()) + Phrases.aside(TypeNames.spell(step.state())))
                .collect(joining(", "));
        return steps.isEmpty() ? List.of(summary) : List.of(summary, "Its steps: " + steps + ".");
    }

    private Optional<Explanation> node(NodeName name) {
        // A volume's operation ends on the word of an agent, and is still not the node's.
        Story story = new Story(
                causes,
                question,
                first -> !(first.event() instanceof OperationStarted && first.aggregateType() == AggregateType.VOLUME));
        List<Logged> last = new ArrayList<>();
        Hindsight hindsight = new Hindsight(trail, question.at(), mark);
        Deque<Logged> outages = new ArrayDeque<>(hindsight.outages());
        LongConsumer tellOutagesUpTo = position -> {
            while (!outages.isEmpty() && outages.element().position() <= position) {
                Logged outage = outages.remove();
                if (last.stream().anyMatch(logged -> logged.event() instanceof NodeAdmitted)) {
                    story.on(outage, null);
                }
            }
        };
        trail.scan(Search.of(name, OF_NODES), mark.position(), logged -> {
            tellOutagesUpTo.accept(logged.position());
            story.on(logged, null);
            if (logged.event() instanceof NodeAdmitted || logged.event() instanceof NodeRemoved) {
                last.clear();
                last.add(logged);
            }
        });
        tellOutagesUpTo.accept(hindsight.outage().map(Logged::position).orElse(mark.position()));
        if (last.isEmpty()) {
            return Optional.empty();
        } else if (last.get(0).event() instanceof NodeRemoved) {
            return Optional.of(
                    explanation(Explanation.Kind.NODE, List.of(causes.of(last.get(0)) + "."), List.of(), story));
        }
        Surroundings around = trail.surroundings(mark.position());
        Optional<NodeView> node = around.node(name);
        return Optional.of(explanation(
                Explanation.Kind.NODE,
                node.map(known -> Stream.concat(
                                        state(known, around).stream(),
                                        hindsight.outage().map(Hindsight::outageOf).map(Phrases::lastKnown).stream())
                                .toList())
                        .orElse(List.of(name + " has been admitted, and its agent has yet to describe it.")),
                node.map(known -> waitsOf(known, around, story)).orElse(List.of()),
                story));
    }

    private static List<String> state(NodeView node, Surroundings around) {
        NodeRef ref = node.node();
        Instant away = node.awaySince();
        List<VolumeView> volumes = around.volumes();
        List<VolumeName> held = volumes.stream()
                .filter(volume -> volume.replicas().stream()
                        .anyMatch(replica -> replica.placement().node().equals(ref)))
                .map(VolumeView::name)
                .toList();
        List<VolumeName> attached = volumes.stream()
                .filter(volume -> volume.attachment() != null
                        && volume.attachment().node().equals(ref))
                .map(VolumeView::name)
                .toList();
        return List.of(
                ref + " (" + ref.id() + ") "
                        + (away == null
                                ? "is reachable."
                                : "has been unreachable since " + TimeSpan.show(away)
                                        + ", as no heartbeat has come from its agent."),
                "It is " + Phrases.state(around.cluster().state().stateOf(ref.id(), node.standing()))
                        + (node.standing().cordoned() ? " and cordoned, so it takes no new replica" : "")
                        + ", and runs version " + node.description().version() + ".",
                (held.isEmpty() ? "It holds no replica. " : "It holds replicas of " + some(held) + ". ")
                        + (attached.isEmpty()
                                ? "No volume is attached to it."
                                : "Attached to it: " + some(attached) + "."));
    }

    private List<String> waitsOf(NodeView node, Surroundings around, Story story) {
        Waits waits = new Waits(around, now);
        List<String> sentences = new ArrayList<>();
        story.running().stream()
                .flatMap(id -> around.operation(id).stream())
                .filter(operation -> !operation.hasEnded() && operation.header().targetType() != AggregateType.VOLUME)
                .forEach(operation -> sentences.add(waits.of(operation)));
        List<OpenOrderView> orders = around.openOrders(node.node().id());
        if (!orders.isEmpty()) {
            sentences.add("Holdfast waits on its answer to " + Phrases.count(orders.size(), "order") + " ("
                    + Phrases.list(orders.stream()
                            .map(open ->
                                    TypeNames.named(open.order().getClass()).value())
                            .toList())
                    + ")."
                    + (node.reachable() ? "" : " Starting its agent would free them, and so would removing the node."));
        }
        return sentences;
    }

    private static String some(List<VolumeName> names) {
        List<String> sorted = names.stream()
                .map(VolumeName::value)
                .sorted()
                .limit(NAMES_SHOWN)
                .toList();
        return Phrases.list(sorted)
                + (names.size() > NAMES_SHOWN ? " and " + (names.size() - NAMES_SHOWN) + " more" : "");
    }

    private Explanation explanation(Explanation.Kind kind, List<String> state, List<String> waiting, Story story) {
        return new Explanation(
                kind, question.name(), mark.position(), mark.time(), state, waiting, story.entries(), story.omitted());
    }

    private RefusedException unknown(RefusalCode code, String what) {
        return code.exception(
                "The history has no " + what + " " + question.name() + " up to position " + mark.position() + " ("
                        + TimeSpan.show(mark.time()) + ").",
                "Check the name, or ask about a later time.");
    }
}
