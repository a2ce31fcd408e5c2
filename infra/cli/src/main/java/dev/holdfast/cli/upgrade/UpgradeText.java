package dev.holdfast.cli.upgrade;

import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.PreflightInfo;
import dev.holdfast.api.http.UninstallOffer;
import dev.holdfast.api.http.UpgradeInfo;
import dev.holdfast.cli.text.Table;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.Version;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Upgrades and the uninstall, for people. */
final class UpgradeText {
    private UpgradeText() {}

    static Table table(List<UpgradeInfo> upgrades) {
        Table table = new Table().row("ID", "VERSION", "STRATEGY", "STATE", "NODES");
        upgrades.forEach(each -> table.row(each.id(), each.version(), each.strategy(), each.state(), done(each)));
        return table;
    }

    static List<String> describe(UpgradeInfo upgrade) {
        Table nodes = new Table().row("NODE", "FROM", "STATE", "OLD FRONTENDS");
        upgrade.nodes().forEach(node -> nodes.row(node.name(), node.from(), node.state(), join(node.oldFrontends())));
        return new Table()
                .field("ID", upgrade.id())
                .field("Version", upgrade.version())
                .field("Strategy", upgrade.strategy())
                .field("State", upgrade.state())
                .field("Nodes", done(upgrade))
                .field(
                        "Reason",
                        upgrade.reason() == null ? null : upgrade.reason().detail())
                .field("Waiting on", upgrade.waitingOn())
                .above(nodes);
    }

    static List<String> describe(PreflightInfo preflight) {
        Stream<String> verdict = preflight.problems().isEmpty()
                ? Stream.of("The upgrade from " + preflight.from() + " to " + preflight.to()
                        + " can start, in this order: " + join(preflight.nodes()) + ".")
                : preflight.problems().stream().map(UpgradeText::describe);
        return Stream.concat(verdict, preflight.notes().stream().map(UpgradeText::describe))
                .toList();
    }

    private static String describe(PreflightInfo.PreflightProblem problem) {
        return problem.detail() + " " + problem.hint() + " (" + problem.code() + ")";
    }

    static String outcome(Version version, List<NodeInfo> nodes, List<UpgradeInfo> upgrades) {
        List<NodeName> behind = nodes.stream()
                .filter(node -> !node.version().equals(version.value()))
                .map(NodeInfo::name)
                .toList();
        return (behind.isEmpty()
                        ? "Every node runs " + version + "."
                        : "The upgrade to " + version + " is done, but another version runs on " + join(behind)
                                + ": that takes another upgrade.")
                + (upgrades.stream().anyMatch(upgrade -> upgrade.state() == Upgrade.State.COMPLETED)
                        ? " It can be rolled back until: holdfast upgrade finalise"
                        : "");
    }

    static List<String> describe(UninstallOffer offer) {
        Table volumes = new Table().row("VOLUME", "SIZE", "ID");
        offer.volumes().forEach(volume -> volumes.row(volume.name(), volume.sizeBytes(), volume.id()));
        List<String> lines = new ArrayList<>(
                List.of("An uninstall removes " + offer.nodes().size() + " nodes (" + join(offer.nodes())
                        + "), and destroys " + (offer.volumes().isEmpty() ? "no volume." : "the data of:")));
        lines.addAll(offer.volumes().isEmpty() ? List.of() : volumes.lines());
        lines.addAll(List.of(
                "",
                "Nothing has been changed. To go ahead, before "
                        + offer.expiresAt().truncatedTo(ChronoUnit.SECONDS) + ":",
                "  holdfast uninstall --confirm " + offer.confirmation()));
        return lines;
    }

    private static String done(UpgradeInfo upgrade) {
        return upgrade.nodes().stream()
                        .filter(node -> node.state() == UpgradeInfo.NodeProgress.UPGRADED
                                || node.state() == UpgradeInfo.NodeProgress.REMOVED)
                        .count()
                + "/" + upgrade.nodes().size();
    }

    private static String join(List<? extends Text> names) {
        return names.stream().map(Text::value).collect(Collectors.joining(","));
    }
}
