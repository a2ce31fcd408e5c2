package dev.holdfast.server.recovery;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.recovery.RecoveryPlan.Action;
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
 * Turns a proposal into commands: nodes and their space, names, volumes, and last the cluster. Only that last one ends the
 * hold, so after a crash no node has heard of anything, and the recovery can be planned again.
 */
public record Adopter(Proposal proposal) {
    /** What a node that has never been heard from is recorded with, so that it can be waited for or removed. */
    private static final String UNKNOWN_VERSION = "unknown";

    public List<Command> preparations() {
        return Stream.of(descriptions(), reachable(), space(), names(), volumes())
                .<Command>flatMap(commands -> commands)
                .toList();
    }

    public RecoverCluster conclusion(HistorySource source, long position, String planId) {
        Attendance attendance = proposal.attendance();
        List<RecoveryEvent.Heard> heard = attendance.heard().stream()
                .map(report -> new RecoveryEvent.Heard(
                        report.node(),
                        Optional.ofNullable(report.lastActedOn())
                                .map(AgentProtocol.LogMark::eventId)
                                .orElse(null)))
                .toList();
        return new RecoverCluster(
                attendance.roster(),
                new ClusterRecovered(proposal.generation(), source, position, planId, heard, attendance.absent()));
    }

    private Stream<Command> descriptions() {
        return Stream.concat(
                proposal.attendance().heard().stream()
                        .map(report -> new DescribeNode(
                                report.node().id(),
                                report.node().name(),
                                report.hello().version(),
                                report.hello().zone(),
                                report.hello().tags(),
                                report.hello().disks())),
                proposal.attendance().absent().stream()
                        .filter(node -> !proposal.history().nodes().containsKey(node.id()))
                        .map(node ->
                                new DescribeNode(node.id(), node.name(), UNKNOWN_VERSION, null, List.of(), List.of())));
    }

    private Stream<Command> reachable() {
        return proposal.attendance().heard().stream()
                .map(report -> new SetReachable(report.node().id(), true));
    }

    private Stream<Command> space() {
        Map<NodeId, List<SpaceReserved>> space = new HashMap<>();
        for (Fate fate : proposal.fates()) {
            VolumeOutline volume = fate.outline();
            volume.replicas()
                    .forEach(copy -> space.computeIfAbsent(copy.node().id(), unused -> new ArrayList<>())
                            .add(new SpaceReserved(
                                    copy.placement().diskId(),
                                    volume.id(),
                                    copy.placement().replicaId(),
                                    volume.spec().size())));
        }
        ClusterOutline roster = proposal.attendance().roster();
        return Stream.concat(
                roster.removed().stream()
                        .filter(node -> Optional.ofNullable(
                                        proposal.history().nodes().get(node))
                                .filter(standing -> !standing.retired())
                                .isPresent())
                        .flatMap(node -> Stream.of(
                                new AdoptNode(node, List.of(), roster.standingOf(node)),
                                new NodeCommand.RetireNode(node))),
                roster.members().stream()
                        .map(node -> new AdoptNode(
                                node.id(), space.getOrDefault(node.id(), List.of()), roster.standingOf(node.id()))));
    }

    private Stream<Command> names() {
        Map<VolumeName, VolumeId> wanted = new LinkedHashMap<>();
        proposal.fates().stream()
                .filter(fate -> fate.action() != Action.DELETE)
                .forEach(
                        fate -> wanted.put(fate.outline().name(), fate.outline().id()));
        Map<VolumeName, VolumeId> held = proposal.history().names();
        return Stream.concat(
                held.entrySet().stream()
                        .filter(name -> !name.getValue().equals(wanted.get(name.getKey())))
                        .map(name -> new ReleaseName(name.getKey(), name.getValue())),
                wanted.entrySet().stream()
                        .filter(name -> !name.getValue().equals(held.get(name.getKey())))
                        .map(name -> new ClaimName(name.getKey(), name.getValue())));
    }

    private Stream<Command> volumes() {
        return proposal.fates().stream()
                .filter(fate -> fate.action() != Action.KEEP)
                .map(fate -> new AdoptVolume(fate.adoption()));
    }
}
