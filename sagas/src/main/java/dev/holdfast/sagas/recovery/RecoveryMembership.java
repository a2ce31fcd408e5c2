package dev.holdfast.sagas.recovery;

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
 * @param outline the newest there is, in the history or on a node
 * @param heard the reports that count
 */
public record RecoveryMembership(ClusterOutline outline, List<NodeRecords> heard, Set<NodeName> without) {
    static RecoveryMembership of(HistoryState history, List<NodeRecords> reports, Set<NodeName> without) {
        List<NodeRecords> wanted = reports.stream()
                .filter(report -> !without.contains(report.node().name()))
                .toList();
        ClusterOutline newest = wanted.stream()
                .flatMap(report -> Stream.ofNullable(report.clusterRecord()))
                .filter(found ->
                        !history.holds(found.mark().eventId()) && found.mark().generation() >= history.generation())
                .max(Comparator.comparing(ClusterRecoveryRecord::mark, RecordPosition.AGE))
                .map(ClusterRecoveryRecord::roster)
                .orElse(history.outline());
        Set<NodeId> removed = new LinkedHashSet<>(history.outline().removed());
        removed.addAll(newest.removed());
        history.nodes().entrySet().stream()
                .filter(node -> node.getValue().retired())
                .map(Map.Entry::getKey)
                .sorted(Comparator.comparing(NodeId::value))
                .forEach(removed::add);
        List<NodeRecords> heard = wanted.stream()
                .filter(report -> !removed.contains(report.node().id()))
                .toList();
        return new RecoveryMembership(newest.with(List.of(), List.copyOf(removed)), heard, without)
                .including(heard.stream().map(NodeRecords::node))
                .including(Stream.concat(newest.members().stream(), history.outline().members().stream()));
    }

    /** A recovery record can be seconds older than the disks. A node whose name another has taken since must have been removed. */
    RecoveryMembership including(Stream<NodeRef> nodes) {
        List<NodeRef> members = new ArrayList<>(outline.members());
        List<NodeId> removed = new ArrayList<>(outline.removed());
        nodes.filter(node -> !removed.contains(node.id())
                        && members.stream().noneMatch(member -> member.id().equals(node.id())))
                .forEachOrdered(node -> {
                    if (members.stream().anyMatch(member -> member.name().equals(node.name()))) {
                        removed.add(node.id());
                    } else {
                        members.add(node);
                    }
                });
        return new RecoveryMembership(outline.with(members, removed), heard, without);
    }

    public boolean hasReported(NodeRef node) {
        return heard.stream().anyMatch(report -> report.node().id().equals(node.id()));
    }

    /** Whether it has been removed, or has lost its name to a node that reported. */
    boolean isRemoved(NodeRef node) {
        return including(Stream.of(node)).outline.removed().contains(node.id());
    }

    /** The members that have to report, or be left out. */
    public List<NodeRef> silent() {
        return absent().stream().filter(node -> !without.contains(node.name())).toList();
    }

    List<NodeRef> absent() {
        return outline.members().stream().filter(node -> !hasReported(node)).toList();
    }
}
