package dev.holdfast.cli.audit;

import static java.util.stream.Collectors.joining;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.text.Table;
import dev.holdfast.cli.text.Table.Column;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.projections.audit.PastState;
import dev.holdfast.projections.audit.PastState.*;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** A past state, for people. */
final class PastStateText {
    private PastStateText() {}

    static String heading(long position, Instant time) {
        return "As of position " + position + ", " + TimeSpan.show(time) + ":";
    }

    static List<String> describe(PastState state) {
        List<String> lines = new ArrayList<>(List.of(heading(state.position(), state.time())));
        ControlPlaneOutage outage = state.outage();
        if (outage != null) {
            lines.add("The control plane was away from " + TimeSpan.show(outage.from()) + " until "
                    + TimeSpan.show(outage.until()) + ", so this is only what was last known.");
        }
        PastCluster cluster = state.cluster();
        if (cluster != null) {
            Table fields = new Table()
                    .field("Cluster", cluster.id())
                    .field("State", cluster.state())
                    .field(
                            "Votes",
                            cluster.expectedVotes() + " expected, " + cluster.quorum() + " needed, "
                                    + (cluster.quorate() ? "quorate" : "not quorate"))
                    .field(
                            "Upgrade",
                            cluster.upgrade() == null
                                    ? null
                                    : "to " + cluster.upgrade().version() + ", "
                                            + Answers.word(cluster.upgrade().state()));
            Json.MAPPER
                    .valueToTree(cluster.settings())
                    .properties()
                    .forEach(setting -> fields.field(setting.getKey(), setting.getValue()));
            add(lines, fields);
        }
        Table nodes = Table.of(
                state.nodes(),
                new Column<>("NODE", node -> node.name()),
                new Column<>("ID", node -> node.id()),
                new Column<>("STATE", node -> node.state()),
                new Column<>("REACHABLE", node -> node.reachable()),
                new Column<>("CORDONED", node -> node.cordoned()),
                new Column<>("ZONE", node -> node.zone()),
                new Column<>("CAPACITY", node -> node.capacityBytes()),
                new Column<>("RESERVED", node -> node.reservedBytes()),
                new Column<>("REBUILDS", node -> node.activeRebuilds()),
                new Column<>("VERSION", node -> node.version()));
        add(lines, nodes);
        Table volumes =
                new Table().row("VOLUME", "ID", "SIZE", "STATE", "HEALTH", "EPOCH", "NODE", "REPLICAS", "LABELS");
        state.volumes()
                .forEach(volume -> volumes.row(
                        volume.name(),
                        volume.id(),
                        volume.sizeBytes(),
                        volume.state(),
                        volume.health(),
                        volume.epoch(),
                        volume.attachment() == null ? null : volume.attachment().node(),
                        volume.replicas().stream()
                                .map(replica -> replica.node() + ":" + Answers.word(replica.state())
                                        + (replica.unreachableSince() == null ? "" : "(unreachable)"))
                                .collect(joining(",")),
                        new TreeMap<>(volume.labels())
                                .entrySet().stream().map(Object::toString).collect(joining(","))));
        add(lines, volumes);
        Table operations = new Table().row("RUNNING", "KIND", "TARGET", "ACTOR", "WAITING ON");
        state.operations()
                .forEach(each -> operations.row(each.id(), each.kind(), each.target(), each.actor(), each.waitingOn()));
        add(lines, operations);
        return lines;
    }

    /** A table with only its heading is left out. */
    private static void add(List<String> lines, Table table) {
        List<String> rows = table.lines();
        if (rows.size() > 1) {
            lines.add("");
            lines.addAll(rows);
        }
    }
}
