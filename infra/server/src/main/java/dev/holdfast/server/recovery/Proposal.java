package dev.holdfast.server.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.api.recovery.RecoveryPlan.Action;
import dev.holdfast.api.recovery.RecoveryPlan.Part;
import dev.holdfast.api.recovery.RecoveryPlan.PlannedNode;
import dev.holdfast.api.recovery.RecoveryPlan.PlannedVolume;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.recovery.VolumeOutline.Copy;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.server.support.Secrets;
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
import org.jspecify.annotations.Nullable;

/** All that a recovery would do. It is a plain function of the history and the nodes' reports. */
public record Proposal(History history, Attendance attendance, List<Fate> fates, int generation) {
    /** {@code generationSeen} is the highest that anything but the nodes and the history knows of. */
    public static Proposal of(
            History history, List<NodeRecords> reports, Set<NodeName> without, int generationSeen, Instant now) {
        Attendance attendance = Attendance.of(history, reports, without);
        Map<VolumeId, List<Judgement.Evidence>> evidence = new LinkedHashMap<>();
        history.volumes().keySet().forEach(id -> evidence.put(id, new ArrayList<>()));
        attendance
                .heard()
                .forEach(report -> report.volumes()
                        .forEach(holding -> evidence.computeIfAbsent(holding.volumeId(), unused -> new ArrayList<>())
                                .add(new Judgement.Evidence(report, holding))));
        List<Fate> fates = withOwnNames(evidence.entrySet().stream()
                .flatMap(volume ->
                        new Judgement(volume.getKey(), history, attendance, volume.getValue()).fate(now).stream())
                .toList());
        Stream<NodeRef> named = fates.stream()
                .flatMap(fate -> Stream.concat(
                        fate.outline().replicas().stream().map(Copy::node), fate.adoption().unheard().stream()));
        int highest = reports.stream()
                .mapToInt(NodeRecords::generation)
                .reduce(Math.max(generationSeen, history.generation()), Math::max);
        return new Proposal(history, attendance.including(named), fates, highest + 1);
    }

    /** The ID covers all that the plan decides, and nothing that moves while a user reads it. */
    public RecoveryPlan shown(@Nullable String reason, HistorySource from) {
        List<PlannedNode> nodes = attendance.planned(history);
        List<PlannedVolume> volumes = fates.stream().map(Fate::planned).toList();
        OperationId rollsBack = Optional.ofNullable(attendance.roster().upgrade())
                .filter(Upgrade::underWay)
                .map(Upgrade::id)
                .orElse(null);
        List<?> decided = List.of(
                String.valueOf(rollsBack),
                history.clusterId().map(ClusterId::value).orElse(""),
                from,
                generation,
                nodes,
                volumes.stream()
                        .filter(volume -> volume.action() != Action.KEEP)
                        .toList());
        return new RecoveryPlan(
                "plan-" + Secrets.hash(new String(Json.write(decided), UTF_8)).substring(0, 12),
                reason,
                history.clusterId().orElse(null),
                from,
                from == HistorySource.DISKS ? 0 : history.position(),
                generation,
                nodes,
                volumes,
                rollsBack,
                obstacles(nodes, from),
                fates.stream().anyMatch(Fate::risksLoss));
    }

    private List<String> obstacles(List<PlannedNode> nodes, HistorySource from) {
        List<String> obstacles = new ArrayList<>();
        nodes.stream()
                .filter(node -> node.part() == Part.SILENT)
                .forEach(
                        node -> obstacles.add(
                                node.name()
                                        + " has not reported. Start its agent, with a new join token if the database lacks its credential, or leave it out."));
        for (NodeRecords report : attendance.heard()) {
            if (!history.clusterId().equals(Optional.of(report.hello().clusterId()))) {
                obstacles.add(report.node() + " belongs to " + report.hello().clusterId()
                        + ", which is not the cluster to recover. Stop its agent, or take that cluster's history.");
            } else if (!attendance.roster().members().contains(report.node())) {
                obstacles.add("Two nodes report as " + report.node() + ". Stop the agent that was replaced.");
            }
        }
        if (attendance.heard().isEmpty() && (history.clusterId().isEmpty() || from == HistorySource.DISKS)) {
            obstacles.add("No node has reported. Start the agents, with a new join token from 'holdfast node token'.");
        }
        return obstacles;
    }

    /** By name. If the deletion of a volume reached no node that has reported, a newer one may have its name. */
    private static List<Fate> withOwnNames(List<Fate> fates) {
        Set<VolumeName> taken = new HashSet<>();
        List<Fate> named = new ArrayList<>();
        for (Fate fate : fates.stream()
                .sorted(Comparator.comparing((Fate each) -> each.outline().createdAt())
                        .reversed())
                .toList()) {
            named.add(fate.action() == Action.DELETE || taken.add(fate.outline().name()) ? fate : fate.displaced());
        }
        named.sort(Comparator.comparing((Fate fate) -> fate.outline().name().value())
                .thenComparing(fate -> fate.outline().id().value()));
        return List.copyOf(named);
    }
}
