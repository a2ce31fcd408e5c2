package dev.holdfast.server.recovery;

import dev.holdfast.api.recovery.RecoveryPlan.Part;
import dev.holdfast.api.recovery.RecoveryPlan.PlannedNode;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.recovery.ClusterOutline;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.value.NodeName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Who belongs to the cluster, and who of those has reported.
 *
 * @param roster the newest there is, in the history or on a node
 * @param heard the reports that count
 */
public record Attendance(ClusterOutline roster, List<NodeRecords> heard, Set<NodeName> without) {
    static Attendance of(History history, List<NodeRecords> reports, Set<NodeName> without) {
        List<NodeRecords> wanted = reports.stream()
                .filter(report -> !without.contains(report.node().name()))
                .toList();
        ClusterOutline newest = wanted.stream()
                .flatMap(report -> Stream.ofNullable(report.roster()))
                .filter(note ->
                        !history.holds(note.mark().eventId()) && note.mark().generation() >= history.generation())
                .max(Comparator.comparing(ClusterRecoveryRecord::mark, RecordPosition.AGE))
                .map(ClusterRecoveryRecord::roster)
                .orElse(history.roster());
        Set<NodeId> removed = new LinkedHashSet<>(history.roster().removed());
        removed.addAll(newest.removed());
        history.nodes().entrySet().stream()
                .filter(node -> node.getValue().retired())
                .map(Map.Entry::getKey)
                .sorted(Comparator.comparing(NodeId::value))
                .forEach(removed::add);
        List<NodeRecords> heard = wanted.stream()
                .filter(report -> !removed.contains(report.node().id()))
                .toList();
        return new Attendance(newest.with(List.of(), List.copyOf(removed)), heard, without)
                .including(heard.stream().map(NodeRecords::node))
                .including(Stream.concat(newest.members().stream(), history.roster().members().stream()));
    }

    /** A roster can be seconds older than the disks. A node whose name another has taken since must have been removed. */
    Attendance including(Stream<NodeRef> nodes) {
        List<NodeRef> members = new ArrayList<>(roster.members());
        List<NodeId> removed = new ArrayList<>(roster.removed());
        nodes.filter(node -> !removed.contains(node.id())
                        && members.stream().noneMatch(member -> member.id().equals(node.id())))
                .forEachOrdered(node -> {
                    if (members.stream().anyMatch(member -> member.name().equals(node.name()))) {
                        removed.add(node.id());
                    } else {
                        members.add(node);
                    }
                });
        return new Attendance(roster.with(members, removed), heard, without);
    }

    boolean hasReported(NodeRef node) {
        return heard.stream().anyMatch(report -> report.node().id().equals(node.id()));
    }

    /** Whether it has been removed, or has lost its name to a node that reported. */
    boolean isRemoved(NodeRef node) {
        return including(Stream.of(node)).roster.removed().contains(node.id());
    }

    List<NodeRef> absent() {
        return roster.members().stream().filter(node -> !hasReported(node)).toList();
    }

    List<PlannedNode> planned(History history) {
        List<NodeRef> known = history.roster().members();
        return Stream.concat(roster.members().stream(), known.stream())
                .distinct()
                .sorted(Comparator.comparing(node -> node.name().value()))
                .map(node -> new PlannedNode(node.name(), node.id(), partOf(node, known.contains(node))))
                .toList();
    }

    private Part partOf(NodeRef node, boolean known) {
        if (!roster.members().contains(node)) {
            return Part.REMOVED;
        } else if (hasReported(node)) {
            return known ? Part.REPORTED : Part.ADMITTED;
        }
        return without.contains(node.name()) ? Part.LEFT_OUT : Part.SILENT;
    }
}
