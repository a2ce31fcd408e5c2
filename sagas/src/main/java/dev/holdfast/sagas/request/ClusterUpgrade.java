package dev.holdfast.sagas.request;

import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.StartUpgrade;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.upgrade.Preflight;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A request to upgrade the nodes.
 *
 * @param except the volumes that need not be healthy
 * @param server the version of the server, if it is a release's
 */
public record ClusterUpgrade(
        Version version,
        UpgradePlan.Strategy strategy,
        List<VolumeName> except,
        int gateSeconds,
        @Nullable Version server) {
    private static final int REASONS_SHOWN = 200;

    public ClusterCommand start(ClusterSnapshot cluster) {
        Preflight preflight = preflight(cluster);
        UpgradePlan plan = plan(preflight);
        boolean repeat = cluster.state()
                .latestUpgrade()
                .filter(last -> last.answers(plan))
                .isPresent();
        // A change with nothing to do succeeds.
        List<Preflight.Obstacle> obstacles = preflight.obstacles().stream()
                .filter(obstacle -> obstacle.code() != Preflight.Code.SAME_VERSION)
                .toList();
        if (!repeat && !obstacles.isEmpty()) {
            throw RefusalCode.PREFLIGHT_FAILED.exception(
                    words(obstacles, Preflight.Obstacle::detail), words(obstacles, Preflight.Obstacle::hint));
        }
        return new StartUpgrade(plan);
    }

    public Preflight preflight(ClusterSnapshot cluster) {
        List<VolumeId> excepted = except.stream()
                .map(name -> cluster.volumes().stream()
                        .filter(volume -> volume.name().equals(name))
                        .findFirst()
                        .orElseThrow(() -> Lookups.notFound(name))
                        .id())
                .toList();
        return new Preflight(cluster, version, strategy, excepted, server);
    }

    public UpgradePlan plan(Preflight preflight) {
        return new UpgradePlan(version, strategy, preflight.nodes(), preflight.except(), gateSeconds);
    }

    private static String words(List<Preflight.Obstacle> obstacles, Function<Preflight.Obstacle, String> part) {
        List<String> all = obstacles.stream().map(part).distinct().toList();
        return all.stream()
                .limit(REASONS_SHOWN)
                .collect(Collectors.joining(
                        " ",
                        "",
                        all.size() > REASONS_SHOWN
                                ? " The preflight lists " + (all.size() - REASONS_SHOWN) + " more."
                                : ""));
    }
}
