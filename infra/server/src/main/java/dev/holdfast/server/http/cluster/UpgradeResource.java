package dev.holdfast.server.http.cluster;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.PreflightInfo;
import dev.holdfast.api.http.UpgradeInfo;
import dev.holdfast.api.http.UpgradeRequest;
import dev.holdfast.commands.ClusterCommand.SteerUpgrade;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.request.ClusterUpgrade;
import dev.holdfast.sagas.upgrade.Preflight;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.cluster.ClusterSagaRunner;
import dev.holdfast.server.runtime.cluster.ClusterSnapshotReader;
import dev.holdfast.server.runtime.cluster.ServerVersion;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;

/** Upgrades of the nodes. */
@Path("/v1/upgrades")
@Consumes(MediaType.APPLICATION_JSON)
public final class UpgradeResource {

    private final ViewReader views;
    private final Changes changes;
    private final ClusterSnapshotReader snapshots;
    private final ClusterSagaRunner clusterSagas;
    private final ServerVersion server;

    UpgradeResource(
            ViewReader views,
            Changes changes,
            ClusterSnapshotReader snapshots,
            ClusterSagaRunner clusterSagas,
            ServerVersion server) {
        this.views = views;
        this.changes = changes;
        this.snapshots = snapshots;
        this.clusterSagas = clusterSagas;
        this.server = server;
    }

    @GET
    @Operation(summary = "List the latest upgrades, oldest first")
    public Page<UpgradeInfo> listUpgrades(@BeanParam PageQuery query) {
        OperationId after = query.after == null || query.after.isEmpty() ? null : new OperationId(query.after);
        return query.page(
                limit -> views.read(current -> {
                    ClusterSnapshot snapshot = snapshots.withoutVolumes(current);
                    List<Upgrade> all = snapshot.state().upgrades();
                    return all.stream()
                            .skip(all.stream().map(Upgrade::id).toList().indexOf(after) + 1L)
                            .limit(limit)
                            .map(upgrade -> present(current, snapshot, upgrade))
                            .toList();
                }),
                UpgradeInfo::id,
                found -> found);
    }

    @GET
    @Path("{id}")
    @Operation(summary = "Read an upgrade's progress")
    public UpgradeInfo getUpgrade(@PathParam("id") String given) {
        OperationId id = new OperationId(given);
        return views.read(current -> {
            ClusterSnapshot snapshot = snapshots.withoutVolumes(current);
            return present(current, snapshot, snapshot.state().upgrade(id));
        });
    }

    @POST
    @Path("preflight")
    @Operation(summary = "List every reason why an upgrade could not start; this changes nothing")
    @RequestBodySchema(UpgradeRequest.class)
    public PreflightInfo preflight(InputStream body) {
        ClusterUpgrade upgrade = upgradeOf(Bodies.fromUser(body, UpgradeRequest.class));
        Preflight preflight = upgrade.preflight(views.read(snapshots::withVolumes));
        return new PreflightInfo(
                Preflight.versionOf(preflight.cluster()).orElse(null),
                preflight.target(),
                upgrade.plan(preflight).nodes().stream()
                        .map(entry -> entry.node().name())
                        .toList(),
                present(preflight.obstacles()),
                present(preflight.notes()));
    }

    private static List<PreflightInfo.PreflightProblem> present(List<Preflight.Obstacle> obstacles) {
        return obstacles.stream()
                .map(obstacle -> new PreflightInfo.PreflightProblem(
                        TypeNames.spell(obstacle.code()), obstacle.detail(), obstacle.hint()))
                .toList();
    }

    @POST
    @Operation(summary = "Upgrade the nodes, one at a time")
    @RequestBodySchema(UpgradeRequest.class)
    public CompletionStage<Response> startUpgrade(@BeanParam ChangeHeaders headers, InputStream body) {
        UpgradeRequest request = Bodies.fromUser(body, UpgradeRequest.class);
        return changes.toCluster(
                headers,
                List.of("upgrade", request),
                current -> upgradeOf(request).start(snapshots.withVolumes(current)));
    }

    @POST
    @Path("{id}/pause")
    @Operation(summary = "Pause an upgrade after the node that is under way")
    public CompletionStage<Response> pauseUpgrade(@PathParam("id") String id, @BeanParam ChangeHeaders headers) {
        return steer(id, SteerUpgrade.Action.PAUSE, headers);
    }

    @POST
    @Path("{id}/resume")
    @Operation(summary = "Resume a paused upgrade")
    public CompletionStage<Response> resumeUpgrade(@PathParam("id") String id, @BeanParam ChangeHeaders headers) {
        return steer(id, SteerUpgrade.Action.RESUME, headers);
    }

    @POST
    @Path("{id}/rollback")
    @Operation(summary = "Take the nodes back to the versions that they had")
    public CompletionStage<Response> rollBackUpgrade(@PathParam("id") String id, @BeanParam ChangeHeaders headers) {
        return steer(id, SteerUpgrade.Action.ROLLBACK, headers);
    }

    @POST
    @Path("{id}/finalise")
    @Operation(summary = "Give up the rollback of a completed upgrade")
    public CompletionStage<Response> finaliseUpgrade(@PathParam("id") String id, @BeanParam ChangeHeaders headers) {
        return steer(id, SteerUpgrade.Action.FINALISE, headers);
    }

    private CompletionStage<Response> steer(String given, SteerUpgrade.Action action, ChangeHeaders headers) {
        OperationId id = new OperationId(given);
        return changes.toCluster(
                headers, List.of("steer-upgrade", id, action), current -> new SteerUpgrade(id, action));
    }

    private ClusterUpgrade upgradeOf(UpgradeRequest request) {
        return new ClusterUpgrade(
                Bodies.required(request.version(), "version", "{\"version\": \"1.4.0\"}"),
                Objects.requireNonNullElse(request.strategy(), UpgradePlan.Strategy.IN_PLACE),
                Bodies.list(request.except(), "except"),
                Objects.requireNonNullElse(request.gateSeconds(), UpgradePlan.DEFAULT_GATE_SECONDS),
                server.release().orElse(null));
    }

    private UpgradeInfo present(Views current, ClusterSnapshot snapshot, Upgrade upgrade) {
        boolean latest =
                snapshot.state().latestUpgrade().filter(upgrade::equals).isPresent();

        return new UpgradeInfo(
                upgrade.id(),
                upgrade.plan().version(),
                upgrade.plan().strategy(),
                upgrade.state(),
                upgrade.reason(),
                waitingOn(snapshot, upgrade).orElse(null),
                upgrade.plan().nodes().stream()
                        .map(entry -> new UpgradeInfo.UpgradeNodeInfo(
                                entry.node().name(),
                                entry.node().id(),
                                entry.from(),
                                progress(snapshot, upgrade, entry.node()),
                                latest ? oldFrontends(current, snapshot, entry.node()) : List.of()))
                        .toList());
    }

    private Optional<String> waitingOn(ClusterSnapshot snapshot, Upgrade upgrade) {
        if (upgrade.state() != Upgrade.State.ROLLING_BACK) {
            return upgrade.goesForward() ? clusterSagas.waitingOn(upgrade.id()) : Optional.empty();
        }
        return snapshot.state()
                .operation(OperationKind.ROLLBACK)
                .map(rollback -> clusterSagas.waitingOn(rollback.id()))
                .orElse(Optional.of(
                        "'holdfast upgrade rollback', as the last rollback failed on " + upgrade.current()));
    }

    private static UpgradeInfo.NodeProgress progress(ClusterSnapshot snapshot, Upgrade upgrade, NodeRef node) {
        if (!snapshot.state().members().contains(node)) {
            return UpgradeInfo.NodeProgress.REMOVED;
        } else if (node.equals(upgrade.current()) && upgrade.underWay()) {
            return UpgradeInfo.NodeProgress.CHANGING;
        }
        return upgrade.inPlace() && upgrade.changed().contains(node)
                ? UpgradeInfo.NodeProgress.UPGRADED
                : UpgradeInfo.NodeProgress.UNCHANGED;
    }

    private static List<VolumeName> oldFrontends(Views current, ClusterSnapshot snapshot, NodeRef node) {
        return snapshot.status(node).map(ClusterSnapshot.NodeStatus::report).map(NodeReport::releases).stream()
                .flatMap(releases -> releases.oldFrontends().stream())
                .flatMap(id -> current.volume(id).stream())
                .map(VolumeView::name)
                .toList();
    }
}
