package dev.holdfast.cli.node;

import static java.util.stream.Collectors.joining;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.http.DeparturePlan;
import dev.holdfast.api.http.MaintenancePlan;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.cli.text.Table;
import dev.holdfast.cli.text.Table.Column;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.VolumeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Nodes, for people. */
final class NodeText {
    private NodeText() {}

    static Table table(List<NodeInfo> nodes) {
        return Table.of(
                nodes,
                new Column<>("NAME", NodeInfo::name),
                new Column<>("STATE", node -> Answers.word(node.state())),
                new Column<>("REACHABLE", NodeInfo::reachable),
                new Column<>("CORDONED", NodeInfo::cordoned),
                new Column<>("ZONE", NodeInfo::zone),
                new Column<>("TAGS", NodeText::tags),
                new Column<>("DISKS", node -> node.disks().size()),
                new Column<>("CAPACITY", NodeInfo::capacityBytes),
                new Column<>("RESERVED", NodeInfo::reservedBytes),
                new Column<>("REBUILDS", NodeInfo::activeRebuilds),
                new Column<>("DIFFERENCES", node -> node.differences().size()),
                new Column<>("VERSION", NodeInfo::version));
    }

    static List<String> describe(NodeInfo node) {
        List<String> lines = new ArrayList<>(new Table()
                .field("Name", node.name())
                .field("ID", node.id())
                .field("State", Answers.word(node.state()))
                .field("Reachable", node.reachable())
                .field("Cordoned", node.cordoned())
                .field("Zone", node.zone())
                .field("Tags", tags(node))
                .field("Capacity", node.capacityBytes())
                .field("Reserved", node.reservedBytes())
                .field("Rebuilds", node.activeRebuilds())
                .field("Version", node.version())
                .field(
                        "Releases",
                        node.releases().stream()
                                .map(release -> (release.version() == null ? release.path() : release.version())
                                        + (release.problem() == null ? "" : " (" + release.problem() + ")"))
                                .collect(joining(", ")))
                .above(disks(node)));
        for (NodeInfo.DifferenceInfo difference : node.differences()) {
            lines.add("");
            lines.addAll(new Table()
                    .field("Difference", difference.kind())
                    .field("Volume", difference.volumeId())
                    .field("Path", difference.path())
                    .field("Detail", difference.detail())
                    .field("Mended by", difference.operationId())
                    .lines());
        }
        return lines;
    }

    static List<String> describe(DeparturePlan plan) {
        List<String> lines = new ArrayList<>();
        plan.moves()
                .forEach(move -> lines.add("The replica of " + move.volume() + " (" + move.sizeBytes() + ") "
                        + (move.to() == null
                                ? "cannot move. " + move.obstacle()
                                : "would be built on " + move.to() + ".")));
        plan.attached().forEach(volume -> lines.add(volume + " is attached to " + plan.node() + "."));
        plan.degraded().forEach(volume -> lines.add(volume + " would be a replica short until it is rebuilt."));
        plan.lost().forEach(volume -> lines.add(volume.name() + " (" + volume.id() + ") would be LOST."));
        if (lines.isEmpty()) {
            lines.add(plan.node() + " holds nothing.");
        }
        plan.refusals()
                .forEach(refusal ->
                        lines.add("Refused: " + refusal.detail() + " " + refusal.hint() + " (" + refusal.code() + ")"));
        return lines;
    }

    static List<String> describe(MaintenancePlan plan) {
        return plan.canGoDown()
                ? Stream.concat(
                                Stream.of(plan.node() + " can go down now."),
                                plan.degraded().stream().map(volume -> volume + " would be a replica short meanwhile."))
                        .toList()
                : plan.waitingOn().stream()
                        .map(what -> "It would wait for " + what + ".")
                        .toList();
    }

    private static Table disks(NodeInfo node) {
        Table table = new Table().row("DISK", "CAPACITY", "RESERVED", "FREE", "PATH");
        node.disks()
                .forEach(disk -> table.row(
                        disk.id(),
                        disk.capacityBytes(),
                        disk.reservedBytes(),
                        disk.freeBytes(),
                        disk.kind() == VolumeKind.LOCAL
                                ? Objects.requireNonNullElse(disk.path(), "") + " (ZFS)"
                                : disk.path()));
        return table;
    }

    private static String tags(NodeInfo node) {
        return node.tags().stream().map(Tag::value).collect(joining(","));
    }
}
