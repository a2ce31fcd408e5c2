package dev.holdfast.api.client;

import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.DeparturePlan;
import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.http.KeysInfo;
import dev.holdfast.api.http.MaintenancePlan;
import dev.holdfast.api.http.NodePatch;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.PreflightInfo;
import dev.holdfast.api.http.ReclaimRequest;
import dev.holdfast.api.http.ReplaceRequest;
import dev.holdfast.api.http.RingRecoveryRequest;
import dev.holdfast.api.http.RingRequest;
import dev.holdfast.api.http.UninstallOffer;
import dev.holdfast.api.http.UninstallRequest;
import dev.holdfast.api.http.UpgradeInfo;
import dev.holdfast.api.http.UpgradeRequest;
import dev.holdfast.commands.ClusterCommand.SteerUpgrade;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The routes of membership, upgrades and the uninstall. It answers and fails as {@link HoldfastClient} does. */
public record ClusterClient(HoldfastClient client) {

    public ClusterInfo status() {
        return client.get("/v1/cluster", ClusterInfo.class);
    }

    public KeysInfo keys() {
        return client.get("/v1/cluster/keys", KeysInfo.class);
    }

    public KeysInfo rotateKeys(@Nullable String reason) {
        return client.call(
                "POST",
                "/v1/cluster/keys/rotate",
                null,
                new ChangeOptions(Duration.ZERO, null, null, reason).headers(),
                KeysInfo.class);
    }

    public JoinToken createJoinToken(Duration life) {
        return client.post("/v1/join-tokens?ttl=" + life.toMillis() + "ms", null, JoinToken.class);
    }

    public OperationInfo cordon(NodeName node, boolean cordoned, ChangeOptions options) {
        return client.change("POST", "/v1/nodes/" + node + (cordoned ? "/cordon" : "/uncordon"), null, options);
    }

    public OperationInfo reclaim(NodeName node, ReclaimRequest request, ChangeOptions options) {
        return client.change("POST", "/v1/nodes/" + node + "/reclaim", request, options);
    }

    public OperationInfo updateNode(NodeName node, NodePatch patch, ChangeOptions options) {
        return client.change("PATCH", "/v1/nodes/" + node, patch, options);
    }

    public OperationInfo drain(NodeName node, ChangeOptions options) {
        return client.change("POST", "/v1/nodes/" + node + "/drain", null, options);
    }

    public DeparturePlan drainPlan(NodeName node) {
        return client.get("/v1/nodes/" + node + "/drain-plan", DeparturePlan.class);
    }

    public OperationInfo startMaintenance(NodeName node, List<VolumeName> except, ChangeOptions options) {
        return client.change("POST", "/v1/nodes/" + node + "/maintenance" + exceptions(except), null, options);
    }

    public OperationInfo endMaintenance(NodeName node, ChangeOptions options) {
        return client.change("DELETE", "/v1/nodes/" + node + "/maintenance", null, options);
    }

    public MaintenancePlan maintenancePlan(NodeName node, List<VolumeName> except) {
        return client.get("/v1/nodes/" + node + "/maintenance-plan" + exceptions(except), MaintenancePlan.class);
    }

    public DeparturePlan replacementPlan(NodeName node, NodeName successor) {
        return client.get("/v1/nodes/" + node + "/removal-plan?with=" + successor, DeparturePlan.class);
    }

    public OperationInfo remove(NodeName node, boolean drain, List<VolumeId> lose, ChangeOptions options) {
        return client.change("DELETE", "/v1/nodes/" + node + removal(drain, lose), null, options);
    }

    public DeparturePlan removalPlan(NodeName node, boolean drain, List<VolumeId> lose) {
        return client.get("/v1/nodes/" + node + "/removal-plan" + removal(drain, lose), DeparturePlan.class);
    }

    public OperationInfo replace(NodeName node, NodeName successor, ChangeOptions options) {
        return client.change("POST", "/v1/nodes/" + node + "/replace", new ReplaceRequest(successor), options);
    }

    public OperationInfo enableRing(RingRequest request, ChangeOptions options) {
        return client.change("POST", "/v1/cluster/ring", request, options);
    }

    public OperationInfo repairRing(ChangeOptions options) {
        return client.change("POST", "/v1/cluster/ring/repair", null, options);
    }

    public OperationInfo recoverRing(List<String> without, ChangeOptions options) {
        return client.change("POST", "/v1/cluster/ring/recover", new RingRecoveryRequest(without), options);
    }

    public PreflightInfo preflight(UpgradeRequest request) {
        return client.post("/v1/upgrades/preflight", request, PreflightInfo.class);
    }

    public OperationInfo upgrade(UpgradeRequest request, ChangeOptions options) {
        return client.change("POST", "/v1/upgrades", request, options);
    }

    public UpgradeInfo upgrade(OperationId id) {
        return client.get("/v1/upgrades/" + id, UpgradeInfo.class);
    }

    /** The latest attempts, oldest first. */
    public List<UpgradeInfo> upgrades() {
        return client.all("/v1/upgrades", new TreeMap<>(), UpgradeInfo.class);
    }

    public OperationInfo steer(OperationId upgrade, SteerUpgrade.Action action, ChangeOptions options) {
        return client.change("POST", "/v1/upgrades/" + upgrade + "/" + TypeNames.spell(action), null, options);
    }

    /** The confirmation lasts for {@code life}, or else for the server's default. */
    public UninstallOffer offerUninstall(@Nullable Duration life) {
        return client.post(
                "/v1/uninstall/confirmations" + (life == null ? "" : "?ttl=" + life.toMillis() + "ms"),
                null,
                UninstallOffer.class);
    }

    public OperationInfo uninstall(@Nullable String confirmation, ChangeOptions options) {
        return client.change("POST", "/v1/uninstall", new UninstallRequest(confirmation), options);
    }

    private static String exceptions(List<VolumeName> except) {
        return except.isEmpty()
                ? ""
                : except.stream().map(VolumeName::value).collect(Collectors.joining(",", "?except=", ""));
    }

    private static String removal(boolean drain, List<VolumeId> lose) {
        return "?drain=" + drain
                + (lose.isEmpty()
                        ? ""
                        : "&lose=" + lose.stream().map(VolumeId::value).collect(Collectors.joining(",")));
    }
}
