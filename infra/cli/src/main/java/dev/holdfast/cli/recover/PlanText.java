package dev.holdfast.cli.recover;

import static java.util.stream.Collectors.joining;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.cli.text.Table;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.value.NodeName;
import java.util.List;
import java.util.stream.Stream;

/** A recovery's plan, for people. */
final class PlanText {
    private PlanText() {}

    static List<String> of(RecoveryPlan plan) {
        if (plan.reason() == null) {
            return List.of(
                    "No recovery is pending. " + plan.clusterId() + " is in generation " + plan.generation() + ".");
        }
        Table summary = new Table()
                .field("Plan", plan.id())
                .field("Because", plan.reason())
                .field("Cluster", plan.clusterId())
                .field(
                        "History",
                        plan.from() == HistorySource.DISKS
                                ? "none; it starts anew"
                                : plan.position() + " events from the " + Answers.word(plan.from()))
                .field("Generation", plan.generation());
        if (plan.rollsBack() != null) {
            summary.field("Rolls back", "the upgrade " + plan.rollsBack());
        }
        Table nodes = new Table().row("NODE", "ID", "PART");
        plan.nodes().forEach(node -> nodes.row(node.name(), node.id(), node.part()));
        Table volumes = new Table().row("VOLUME", "ACTION", "IN SYNC ON", "MAY BE NEWER ON", "WHY");
        plan.volumes()
                .forEach(volume -> volumes.row(
                        volume.name(),
                        volume.action(),
                        names(volume.inSync()),
                        names(volume.unheard()),
                        volume.detail()));
        return Stream.of(summary.above(nodes), List.of(""), volumes.lines(), List.of(""))
                .flatMap(List::stream)
                .toList();
    }

    static String nextStep(RecoveryPlan plan) {
        if (!plan.obstacles().isEmpty()) {
            return String.join(" ", plan.obstacles()).replace("leave it out", "leave it out with --without");
        }
        return "To go ahead, repeat the command with --confirm " + plan.id()
                + (plan.needsAcceptLoss()
                        ? " --accept-loss, or first bring back the nodes that may hold newer data."
                        : "");
    }

    private static String names(List<NodeName> nodes) {
        return nodes.stream().map(NodeName::value).collect(joining(","));
    }
}
