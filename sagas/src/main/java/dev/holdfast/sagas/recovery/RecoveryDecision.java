package dev.holdfast.sagas.recovery;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.recovery.RecoveryAction;
import dev.holdfast.commands.recovery.VolumeOutline.Copy;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** All that a recovery would do. It is a plain function of the history and the nodes' reports. */
public record RecoveryDecision(
        HistoryState history, RecoveryMembership membership, List<VolumeDecision> volumes, int generation) {
    /** {@code generationSeen} is the highest that anything but the nodes and the history knows of. */
    public static RecoveryDecision of(
            HistoryState history, List<NodeRecords> reports, Set<NodeName> without, int generationSeen, Instant now) {
        RecoveryMembership membership = RecoveryMembership.of(history, reports, without);
        Map<VolumeId, List<VolumeAssessment.Evidence>> evidence = new LinkedHashMap<>();
        history.volumes().keySet().forEach(id -> evidence.put(id, new ArrayList<>()));
        membership
                .heard()
                .forEach(report -> report.volumes()
                        .forEach(holding -> evidence.computeIfAbsent(holding.volumeId(), unused -> new ArrayList<>())
                                .add(new VolumeAssessment.Evidence(report, holding))));
        List<VolumeDecision> volumes = withOwnNames(evidence.entrySet().stream()
                .flatMap(volume -> new VolumeAssessment(volume.getKey(), history, membership, volume.getValue())
                        .decide(now).stream())
                .toList());
        Stream<NodeRef> named = volumes.stream()
                .flatMap(decided -> Stream.concat(
                        decided.outline().replicas().stream().map(Copy::node), decided.adoption().unheard().stream()));
        int highest = reports.stream()
                .mapToInt(NodeRecords::generation)
                .reduce(Math.max(generationSeen, history.generation()), Math::max);
        return new RecoveryDecision(history, membership.including(named), volumes, highest + 1);
    }

    /** All that it decides, and nothing that moves while a user reads the plan. */
    public String fingerprint() {
        List<?> changed = volumes.stream()
                .filter(decided -> decided.action() != RecoveryAction.KEEP)
                .map(decided -> List.of(
                        decided.outline().name(),
                        decided.outline().id(),
                        decided.action(),
                        decided.inSyncNodes(),
                        decided.adoption().unheard(),
                        decided.adoption().detail()))
                .toList();
        List<NodeId> members =
                membership.outline().members().stream().map(NodeRef::id).toList();
        return List.of(
                        rollsBack(),
                        history.clusterId(),
                        generation,
                        members,
                        membership.absent(),
                        membership.silent(),
                        changed)
                .toString();
    }

    /** The upgrade that was under way, if one was. */
    public Optional<OperationId> rollsBack() {
        return Optional.ofNullable(membership.outline().upgrade())
                .filter(Upgrade::underWay)
                .map(Upgrade::id);
    }

    /** Whether a volume goes on from replicas that a node which has not reported may have overtaken. */
    public boolean risksLoss() {
        return volumes.stream()
                .anyMatch(decided -> !decided.adoption().unheard().isEmpty());
    }

    /** What has to change before it can be carried out. */
    public List<String> obstacles(HistorySource from) {
        List<String> obstacles = new ArrayList<>();
        membership.silent().stream()
                .sorted(Comparator.comparing(node -> node.name().value()))
                .forEach(
                        node -> obstacles.add(
                                node.name()
                                        + " has not reported. Start its agent, with a new join token if the database lacks its credential, or leave it out."));
        for (NodeRecords report : membership.heard()) {
            if (!history.clusterId().equals(Optional.of(report.clusterId()))) {
                obstacles.add(report.node() + " belongs to " + report.clusterId()
                        + ", which is not the cluster to recover. Stop its agent, or take that cluster's history.");
            } else if (!membership.outline().members().contains(report.node())) {
                obstacles.add("Two nodes report as " + report.node() + ". Stop the agent that was replaced.");
            }
        }
        if (membership.heard().isEmpty() && (history.clusterId().isEmpty() || from == HistorySource.DISKS)) {
            obstacles.add("No node has reported. Start the agents, with a new join token from 'holdfast node token'.");
        }
        return obstacles;
    }

    /** By name. If the deletion of a volume reached no node that has reported, a newer one may have its name. */
    private static List<VolumeDecision> withOwnNames(List<VolumeDecision> volumes) {
        Set<VolumeName> taken = new HashSet<>();
        List<VolumeDecision> named = new ArrayList<>();
        for (VolumeDecision decided : volumes.stream()
                .sorted(Comparator.comparing(
                                (VolumeDecision each) -> each.outline().createdAt())
                        .reversed())
                .toList()) {
            named.add(
                    decided.action() == RecoveryAction.DELETE
                                    || taken.add(decided.outline().name())
                            ? decided
                            : decided.displaced());
        }
        named.sort(Comparator.comparing(
                        (VolumeDecision decided) -> decided.outline().name().value())
                .thenComparing(decided -> decided.outline().id().value()));
        return List.copyOf(named);
    }
}
