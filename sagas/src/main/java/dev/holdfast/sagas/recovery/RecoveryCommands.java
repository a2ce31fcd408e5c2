package dev.holdfast.sagas.recovery;

import dev.holdfast.aggregates.volume.state.Reservations;
import dev.holdfast.commands.ClusterCommand.RecoverCluster;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.NameCommand.ClaimName;
import dev.holdfast.commands.NameCommand.ReleaseName;
import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.NodeCommand.AdoptNode;
import dev.holdfast.commands.NodeCommand.DescribeNode;
import dev.holdfast.commands.NodeCommand.SetReachable;
import dev.holdfast.commands.VolumeCommand.AdoptVolume;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.event.RecoveryEvent;
import dev.holdfast.commands.event.RecoveryEvent.ClusterRecovered;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.ClusterOutline;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.recovery.RecoveryAction;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.value.VolumeName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Turns a decision into commands: nodes and their space, names, volumes, and last the cluster. Only that last one ends the
 * hold, so after a crash no node has heard of anything, and the recovery can be planned again.
 */
public record RecoveryCommands(RecoveryDecision decision) {
    /** What a node that has never been heard from is recorded with, so that it can be waited for or removed. */
    private static final String UNKNOWN_VERSION = "unknown";

    public List<Command> preparations() {
        return Stream.of(descriptions(), reachable(), space(), names(), volumes())
                .<Command>flatMap(commands -> commands)
                .toList();
    }

    public RecoverCluster conclusion(HistorySource source, long position, String planId) {
        RecoveryMembership membership = decision.membership();
        List<RecoveryEvent.Heard> heard = membership.heard().stream()
                .map(report -> new RecoveryEvent.Heard(report.node(), report.lastActedOn()))
                .toList();
        return new RecoverCluster(
                membership.outline(),
                new ClusterRecovered(decision.generation(), source, position, planId, heard, membership.absent()));
    }

    private Stream<Command> descriptions() {
        return Stream.concat(
                decision.membership().heard().stream().map(NodeRecords::description),
                decision.membership().absent().stream()
                        .filter(node -> !decision.history().nodes().containsKey(node.id()))
                        .map(node ->
                                new DescribeNode(node.id(), node.name(), UNKNOWN_VERSION, null, List.of(), List.of())));
    }

    private Stream<Command> reachable() {
        return decision.membership().heard().stream()
                .map(report -> new SetReachable(report.node().id(), true));
    }

    private Stream<Command> space() {
        Map<NodeId, List<SpaceReserved>> space = new HashMap<>();
        for (VolumeDecision decided : decision.volumes()) {
            VolumeOutline volume = decided.outline();
            volume.replicas()
                    .forEach(copy -> space.computeIfAbsent(copy.node().id(), unused -> new ArrayList<>())
                            .add(new SpaceReserved(
                                    copy.placement().diskId(),
                                    volume.id(),
                                    copy.placement().replicaId(),
                                    Reservations.estimate(volume.spec(), volume.layoutOrPlain()))));
        }
        ClusterOutline outline = decision.membership().outline();
        return Stream.concat(
                outline.removed().stream()
                        .filter(node -> Optional.ofNullable(
                                        decision.history().nodes().get(node))
                                .filter(standing -> !standing.retired())
                                .isPresent())
                        .flatMap(node -> Stream.of(
                                new AdoptNode(node, List.of(), outline.standingOf(node)),
                                new NodeCommand.RetireNode(node))),
                outline.members().stream()
                        .map(node -> new AdoptNode(
                                node.id(), space.getOrDefault(node.id(), List.of()), outline.standingOf(node.id()))));
    }

    private Stream<Command> names() {
        Map<VolumeName, VolumeId> wanted = new LinkedHashMap<>();
        decision.volumes().stream()
                .filter(decided -> decided.action() != RecoveryAction.DELETE)
                .forEach(decided ->
                        wanted.put(decided.outline().name(), decided.outline().id()));
        Map<VolumeName, VolumeId> held = decision.history().names();
        return Stream.concat(
                held.entrySet().stream()
                        .filter(name -> !name.getValue().equals(wanted.get(name.getKey())))
                        .map(name -> new ReleaseName(name.getKey(), name.getValue())),
                wanted.entrySet().stream()
                        .filter(name -> !name.getValue().equals(held.get(name.getKey())))
                        .map(name -> new ClaimName(name.getKey(), name.getValue())));
    }

    private Stream<Command> volumes() {
        return decision.volumes().stream()
                .filter(decided -> decided.action() != RecoveryAction.KEEP)
                .map(decided -> new AdoptVolume(decided.adoption()));
    }
}
