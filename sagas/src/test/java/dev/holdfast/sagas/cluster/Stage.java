package dev.holdfast.sagas.cluster;

import dev.holdfast.aggregates.cluster.ClusterRules;
import dev.holdfast.aggregates.cluster.state.Cluster;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.decision.Decision;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeStarted;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.volume.ScrubsView;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.planning.ClusterView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** A cluster as its sagas see it, set up one event and one fact at a time. Nodes are named by letters. */
final class Stage {
    static final Version OLD = new Version("1.0.0");
    static final Version NEW = new Version("1.1.0");
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    final Ids ids = new Ids(new SplittableRandom(1));
    final Set<String> away = new HashSet<>();
    final Map<String, Version> versions = new HashMap<>();
    final List<ClusterSnapshot.VolumeStatus> volumes = new ArrayList<>();
    final List<ClusterSnapshot.Owed> owed = new ArrayList<>();
    final List<TargetName> untidyTargets = new ArrayList<>();
    NodeReport report;
    boolean listening = true;
    int seconds;

    private ClusterState state = ClusterState.EMPTY;

    Stage(String names) {
        letters(names)
                .forEach(name -> record(null, new NodeAdmitted(new NodeRef(NodeId.next(ids), new NodeName(name)))));
    }

    NodeRef node(String name) {
        return state.member(new NodeName(name)).orElseThrow();
    }

    void record(OperationId operation, Event... events) {
        for (Event event : events) {
            state = state.on(new Recorded(
                    EventId.next(ids), null, new Origin(Actor.HOLDFAST, Actor.HOLDFAST, operation, null), event));
        }
    }

    /** Has the cluster's rules decide the command. */
    Reply send(ClusterCommand command) {
        Decision decision = new ClusterRules()
                .decide(
                        new Cluster(ClusterId.next(ids), Settings.DEFAULTS, state, 1),
                        command,
                        new Request(Origin.of(new Actor("admin")), null, ids, Sagas.FLOWS));
        decision.events().forEach(recorded -> state = state.on(recorded));
        return decision.reply();
    }

    OperationId begin(OperationKind kind, Step step, java.util.function.Function<OperationId, Event> request) {
        OperationId id = OperationId.next(ids);
        record(id, new OperationStarted(id, kind, null), request.apply(id), new StepStarted(id, step, Epoch.FIRST));
        return id;
    }

    OperationId upgrade(UpgradePlan.Strategy strategy, Step step) {
        List<UpgradePlan.Entry> turns = state.members().stream()
                .map(node -> new UpgradePlan.Entry(node, OLD))
                .toList();
        return begin(
                OperationKind.UPGRADE,
                step,
                id -> new UpgradeStarted(id, new UpgradePlan(NEW, strategy, turns, List.of(), 60)));
    }

    OperationId removal(String name, boolean drain, VolumeId... lose) {
        return begin(
                OperationKind.REMOVE_NODE,
                drain ? Step.DRAIN : Step.RELEASE_VOLUMES,
                id -> new NodeRemovalRequested(node(name), List.of(lose), drain, null));
    }

    /** {@code attachedTo} is null for a detached volume. A capital letter stands for a replica that has failed. */
    VolumeId volume(String name, String replicasOn, String attachedTo, Health health) {
        VolumeId id = VolumeId.next(ids);
        List<ClusterView.ReplicaFacts> replicas = letters(replicasOn).stream()
                .map(holder -> new ClusterView.ReplicaFacts(
                        ReplicaId.next(ids),
                        node(holder),
                        Character.isUpperCase(holder.charAt(0)) ? ReplicaState.FAILED : ReplicaState.IN_SYNC,
                        false,
                        START))
                .toList();
        VolumeSpec spec = new VolumeSpec(Size.gibibytes(1), replicas.size(), Map.of(), List.of());
        volumes.add(new ClusterSnapshot.VolumeStatus(
                new VolumeName(name),
                attachedTo == null ? VolumeState.DETACHED : VolumeState.ATTACHED,
                Epoch.FIRST,
                false,
                new ClusterView.VolumeFacts(
                        id,
                        spec,
                        spec.size(),
                        health,
                        false,
                        attachedTo == null ? null : node(attachedTo),
                        null,
                        replicas,
                        List.of(),
                        null,
                        null,
                        ScrubsView.NONE),
                null));
        return id;
    }

    ClusterSnapshot cluster() {
        return new ClusterSnapshot(
                state,
                new ClusterView(START.plusSeconds(seconds), Settings.DEFAULTS, List.of(), List.of()),
                listening ? START : null,
                state.members().stream()
                        .map(node -> new ClusterSnapshot.NodeStatus(
                                node,
                                versions.getOrDefault(node.name().value(), OLD).value(),
                                !away.contains(node.name().value()),
                                new NodeStanding(state.removalOf(node.id()).isPresent(), null, null, false),
                                report))
                        .toList(),
                volumes,
                owed,
                untidyTargets,
                state.works().stream().collect(Collectors.toMap(ClusterOperation::id, work -> START)));
    }

    List<Command> commands() {
        return Sagas.watch(cluster()).moves().stream()
                .flatMap(move -> move.commands().stream())
                .toList();
    }

    String waitingOn(OperationId id) {
        return Sagas.watch(cluster()).waitingOn(id).orElseThrow();
    }

    private static List<String> letters(String names) {
        return names.chars().mapToObj(Character::toString).toList();
    }
}
