package dev.holdfast.server.http.cluster;

import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.RingRecoveryRequest;
import dev.holdfast.api.http.RingRequest;
import dev.holdfast.commands.ClusterCommand.ChangeSettings;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.membership.RingDrift;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.sagas.request.RingRequests;
import dev.holdfast.sagas.view.Votes;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.cluster.ClusterSagaRunner;
import dev.holdfast.server.runtime.cluster.ClusterSnapshotReader;
import dev.holdfast.server.runtime.cluster.ServerVersion;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jboss.resteasy.reactive.RestResponse;

/** The cluster's members and votes, its settings, and its corosync ring. */
@Path("/v1")
@Consumes(MediaType.APPLICATION_JSON)
public final class ClusterResource {

    private final ViewReader views;
    private final Changes changes;
    private final ClusterSnapshotReader snapshots;
    private final ClusterSagaRunner clusterSagas;
    private final ServerVersion version;

    ClusterResource(
            ViewReader views,
            Changes changes,
            ClusterSnapshotReader snapshots,
            ClusterSagaRunner clusterSagas,
            ServerVersion version) {
        this.views = views;
        this.changes = changes;
        this.snapshots = snapshots;
        this.clusterSagas = clusterSagas;
        this.version = version;
    }

    @GET
    @Path("cluster")
    @Operation(summary = "Read the members, the quorum, and how the running ring differs from the record")
    public RestResponse<ClusterInfo> getCluster() {
        ClusterInfo cluster =
                views.read(current -> present(current.cluster().orElseThrow(), snapshots.withoutVolumes(current)));
        return Bodies.withETag(cluster, cluster.id(), cluster.revision());
    }

    @GET
    @Path("settings")
    @Operation(summary = "Read the settings")
    public RestResponse<Settings> getSettings() {
        ClusterSummary cluster = views.read(Views::cluster).orElseThrow();
        return Bodies.withETag(cluster.settings(), cluster.id(), cluster.revision());
    }

    @PATCH
    @Path("settings")
    @Operation(summary = "Change the settings that are given")
    @RequestBodySchema(SettingsPatch.class)
    public CompletionStage<Response> changeSettings(@BeanParam ChangeHeaders headers, InputStream body) {
        SettingsPatch patch = Bodies.fromUser(body, SettingsPatch.class);
        return changes.submit(
                headers,
                List.of("settings", patch),
                current -> Intent.send(new ChangeSettings(
                        patch,
                        headers.ifMatch().on(current.cluster().orElseThrow().id()))));
    }

    @POST
    @Path("cluster/ring")
    @Operation(summary = "Keep a corosync ring in step with the members: found one, or adopt theirs")
    @RequestBodySchema(RingRequest.class)
    public CompletionStage<Response> enableRing(@BeanParam ChangeHeaders headers, InputStream body) {
        RingRequest request = Bodies.fromUser(body, RingRequest.class);
        boolean adopt = Boolean.TRUE.equals(request.adopt());
        return changes.toCluster(
                headers,
                List.of("enable-ring", request),
                current -> RingRequests.enable(snapshots.withVolumes(current), request.name(), adopt));
    }

    @POST
    @Path("cluster/ring/repair")
    @Operation(summary = "Bring every voter to the recorded ring, and drop its ghosts one at a time")
    public CompletionStage<Response> repairRing(@BeanParam ChangeHeaders headers) {
        return changes.toCluster(
                headers, List.of("repair-ring"), current -> RingRequests.repair(snapshots.withVolumes(current)));
    }

    @POST
    @Path("cluster/ring/recover")
    @Operation(summary = "Drop the absent voters of a ring that has lost its quorum")
    @RequestBodySchema(RingRecoveryRequest.class)
    public CompletionStage<Response> recoverRing(@BeanParam ChangeHeaders headers, InputStream body) {
        RingRecoveryRequest request = Bodies.fromUser(body, RingRecoveryRequest.class);
        List<String> without = Bodies.list(request.without(), "without");
        return changes.toCluster(
                headers,
                List.of("recover-ring", without),
                current -> RingRequests.recover(snapshots.withVolumes(current), without));
    }

    private ClusterInfo present(ClusterSummary summary, ClusterSnapshot snapshot) {
        Ring ring = snapshot.state().ring();
        List<Integer> partition = snapshot.partition();
        Votes votes = Votes.in(snapshot);
        Quorum quorum = votes.quorum();
        OptionalInt margin = votes.margin();
        return new ClusterInfo(
                summary.id(),
                summary.revision(),
                version.ofCluster(snapshot),
                version.text(),
                snapshot.state().installation().state(),
                snapshot.state().members().stream()
                        .sorted(Comparator.comparing(node -> node.name().value()))
                        .map(node -> present(snapshot, node, partition))
                        .toList(),
                quorum.votes(),
                quorum.needed(),
                quorum.twoNode(),
                margin.isPresent(),
                margin.orElse(0),
                RingDrift.in(snapshot).stream()
                        .map(drift ->
                                new ClusterInfo.DriftInfo(drift.node(), TypeNames.spell(drift.kind()), drift.detail()))
                        .toList(),
                ring == null
                        ? null
                        : new ClusterInfo.RingInfo(
                                ring.config().name(),
                                ring.config().configVersion(),
                                ring.config().ghosts().stream()
                                        .map(RingSeat::label)
                                        .toList()));
    }

    private ClusterInfo.MemberInfo present(ClusterSnapshot snapshot, NodeRef node, List<Integer> partition) {
        Optional<ClusterSnapshot.NodeStatus> status = snapshot.status(node);
        Optional<Integer> ringId = Optional.ofNullable(snapshot.state().ring())
                .flatMap(ring -> ring.config().seatOf(node.id()))
                .map(RingSeat::ringId);
        boolean voter = snapshot.state().votes(node.id());
        return new ClusterInfo.MemberInfo(
                node.id(),
                node.name(),
                status.isEmpty() && snapshot.state().removalOf(node.id()).isEmpty()
                        ? NodeState.JOINING
                        : snapshot.state()
                                .stateOf(
                                        node.id(),
                                        status.map(ClusterSnapshot.NodeStatus::standing)
                                                .orElse(NodeStanding.OPEN)),
                voter,
                ringId.map(partition::contains).orElse(snapshot.isReachable(node)),
                ringId.orElse(null),
                status.flatMap(ClusterSnapshot.NodeStatus::ring)
                        .map(RingReport::running)
                        .map(running -> new ClusterInfo.RunningRingInfo(
                                running.configured().config().configVersion(),
                                running.expectedVotes(),
                                running.online().size(),
                                running.quorate()))
                        .orElse(null),
                voter ? null : clusterSagas.waitingOn(node.id()).orElse(null));
    }
}
