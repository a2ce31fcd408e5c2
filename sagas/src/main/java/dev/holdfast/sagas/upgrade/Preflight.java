package dev.holdfast.sagas.upgrade;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.Version;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.membership.Departure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every reason why an upgrade cannot start, and otherwise the order of its nodes.
 *
 * @param server the version of the server, if it is a release's
 */
public record Preflight(
        ClusterSnapshot cluster,
        Version target,
        UpgradePlan.Strategy strategy,
        List<VolumeId> except,
        @Nullable Version server) {
    /** The kind of reason. */
    public enum Code {
        SAME_VERSION,
        VERSION_PATH,
        RELEASE_MISSING,
        RELEASE_DAMAGED,
        NODE_UNREACHABLE,
        VOLUME_UNHEALTHY,
        MEMBERSHIP_CHANGING,
        UPGRADE_UNDER_WAY,
        NO_SUCCESSOR,
        LOCAL_VOLUME,
        NEW_ENGINE
    }

    public record Obstacle(Code code, String detail, String hint) {}

    /** The lowest that a member runs. */
    public static Optional<Version> versionOf(ClusterSnapshot cluster) {
        return cluster.nodes().stream()
                .flatMap(node -> Version.of(node.version()).stream())
                .min(Comparator.naturalOrder());
    }

    /** The members that run another version, by name. */
    public List<UpgradePlan.Entry> nodes() {
        return behind().stream()
                .flatMap(node ->
                        Version.of(node.version()).map(from -> new UpgradePlan.Entry(node.node(), from)).stream())
                .toList();
    }

    public List<Obstacle> obstacles() {
        List<Obstacle> found = new ArrayList<>();
        checkPath(found);
        cluster.state().members().stream()
                .filter(node -> !cluster.isReachable(node))
                .forEach(node -> found.add(new Obstacle(
                        Code.NODE_UNREACHABLE, node + " is unreachable.", "Start its agent, or remove it.")));
        if (strategy == UpgradePlan.Strategy.IN_PLACE) {
            behind().stream()
                    .filter(ClusterSnapshot.NodeStatus::reachable)
                    .forEach(node -> checkRelease(node).ifPresent(found::add));
        } else if (cluster.nodes().stream().noneMatch(node -> node.runs(target))) {
            found.add(new Obstacle(Code.NO_SUCCESSOR, "No node runs " + target + ".", "Join the new nodes first."));
        }
        UpgradeObstacles.unhealthy(cluster, except)
                .forEach(volume -> found.add(new Obstacle(
                        Code.VOLUME_UNHEALTHY,
                        volume.name() + " is " + TypeNames.spell(volume.facts().health()) + ".",
                        "Wait for its repair, or name it as an exception.")));
        checkLocalVolumes(found);
        checkQuiet(found);
        return found;
    }

    /** What the operator should know beforehand, though it stops nothing. */
    public List<Obstacle> notes() {
        boolean changesEngine = strategy == UpgradePlan.Strategy.IN_PLACE
                && target.compareTo(Upgrade.FIRST_WITH_ENGINE) >= 0
                && versionOf(cluster)
                        .filter(from -> from.compareTo(Upgrade.FIRST_WITH_ENGINE) < 0)
                        .isPresent();
        return changesEngine
                ? List.of(
                        new Obstacle(
                                Code.NEW_ENGINE,
                                "Attached volumes move to the new engine with a pause, but an earlier release cannot serve what "
                                        + target + " has attached.",
                                "Detach those volumes before a rollback. Attach an earlier attachment again before you mount it anew, or grow its mount. See CHANGELOG.md."))
                : List.of();
    }

    private void checkPath(List<Obstacle> found) {
        if (behind().isEmpty()) {
            found.add(new Obstacle(
                    Code.SAME_VERSION,
                    "No node runs another version than " + target + ".",
                    "There is nothing to upgrade."));
        }
        behind().stream()
                .map(ClusterSnapshot.NodeStatus::version)
                .distinct()
                .filter(from -> Version.of(from)
                        .filter(version -> version.leadsTo(target))
                        .isEmpty())
                .forEach(from -> found.add(new Obstacle(
                        Code.VERSION_PATH,
                        "There is no upgrade from " + from + " to " + target + ".",
                        "Go to a later patch or to the next minor version. To go down, roll back.")));
        if (server != null && !server.worksWith(target)) {
            found.add(new Obstacle(
                    Code.VERSION_PATH,
                    "The server runs " + server + ", which is more than one minor version from " + target + ".",
                    "Upgrade the server first."));
        }
    }

    private Optional<Obstacle> checkRelease(ClusterSnapshot.NodeStatus node) {
        NodeReport.Releases releases =
                Optional.ofNullable(node.report()).map(NodeReport::releases).orElse(null);
        if (releases == null) {
            return Optional.of(new Obstacle(
                    Code.RELEASE_MISSING, node.node() + " reports no releases.", "Run its agent with --releases."));
        }
        List<NodeReport.Installed> named = releases.installed().stream()
                .filter(release -> target.equals(release.version()))
                .toList();
        if (named.stream().anyMatch(release -> release.problem() == null)) {
            return Optional.empty();
        }
        return Optional.of(Stream.concat(
                        named.stream(), releases.installed().stream().filter(release -> release.version() == null))
                .findFirst()
                .map(release -> new Obstacle(
                        Code.RELEASE_DAMAGED,
                        node.node() + " has no whole release " + target + ". " + release.path() + ": "
                                + release.problem(),
                        "Install it again."))
                .orElseGet(() -> new Obstacle(
                        Code.RELEASE_MISSING,
                        node.node() + " lacks the release " + target + ".",
                        "Install it in that node's --releases directory.")));
    }

    /** A node is replaced by draining it, which would wait for these for ever. */
    private void checkLocalVolumes(List<Obstacle> found) {
        if (strategy != UpgradePlan.Strategy.IN_PLACE) {
            behind().forEach(node -> new Departure(cluster, node.node())
                    .holdings().stream()
                            .filter(volume -> volume.facts().spec().local())
                            .forEach(volume -> found.add(new Obstacle(
                                    Code.LOCAL_VOLUME,
                                    volume.name() + " is a local volume, and cannot leave " + node.node() + ".",
                                    "Upgrade in place, or delete it."))));
        }
    }

    private void checkQuiet(List<Obstacle> found) {
        cluster.state()
                .latestUpgrade()
                .filter(Upgrade::open)
                .ifPresent(last -> found.add(new Obstacle(
                        Code.UPGRADE_UNDER_WAY,
                        "The upgrade " + last.id() + " to " + last.plan().version() + " is "
                                + TypeNames.spell(last.state()) + ".",
                        last.wayOut())));
        cluster.membershipChanges()
                .forEach(what -> found.add(new Obstacle(
                        Code.MEMBERSHIP_CHANGING, "The " + what + " is under way.", "Wait for it, or cancel it.")));
    }

    private List<ClusterSnapshot.NodeStatus> behind() {
        return cluster.nodes().stream().filter(node -> !node.runs(target)).toList();
    }
}
