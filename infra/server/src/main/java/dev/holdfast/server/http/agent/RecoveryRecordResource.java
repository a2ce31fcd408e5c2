package dev.holdfast.server.http.agent;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.RecoveryProtocol;
import dev.holdfast.api.agent.RecoveryProtocol.Notes;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.recovery.ClusterRecoveryRecords;
import dev.holdfast.server.runtime.recovery.LastEventFile;
import dev.holdfast.server.runtime.recovery.NodeLogCheck;
import dev.holdfast.server.runtime.recovery.NodeSurveys;
import dev.holdfast.server.runtime.recovery.VolumeRecoveryRecords;
import dev.holdfast.server.runtime.token.RevokedTokens;
import dev.holdfast.server.views.ChangedVolumes;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The server's side of {@link RecoveryProtocol}. */
@Path("/")
@Allowed(Role.NODE)
public final class RecoveryRecordResource {
    private final Caller caller;
    private final Credentials credentials;
    private final RecoveryState recoveryState;
    private final NodeLogCheck logCheck;
    private final LastEventFile lastEvent;
    private final NodeSurveys surveys;
    private final VolumeRecoveryRecords volumeRecords;
    private final ViewReader views;
    private final ClusterRecoveryRecords clusterRecords;
    private final ChangedVolumes changes;
    private final RevokedTokens revokedTokens;

    RecoveryRecordResource(
            Caller caller,
            Credentials credentials,
            RecoveryState recoveryState,
            NodeLogCheck logCheck,
            LastEventFile lastEvent,
            NodeSurveys surveys,
            VolumeRecoveryRecords volumeRecords,
            ViewReader views,
            ClusterRecoveryRecords clusterRecords,
            ChangedVolumes changes,
            RevokedTokens revokedTokens) {
        this.revokedTokens = revokedTokens;
        this.changes = changes;
        this.caller = caller;
        this.credentials = credentials;
        this.recoveryState = recoveryState;
        this.logCheck = logCheck;
        this.lastEvent = lastEvent;
        this.surveys = surveys;
        this.volumeRecords = volumeRecords;
        this.views = views;
        this.clusterRecords = clusterRecords;
    }

    @POST
    @Path(RecoveryProtocol.NOTES)
    public Notes recoveryRecords(InputStream body) {
        RecoveryProtocol.Ask ask = Bodies.fromAgent(body, RecoveryProtocol.Ask.class);
        NodeRef node = caller.node();
        if (ask.revokedTokens() != null) {
            revokedTokens.revokeAgain(ask.revokedTokens());
        }
        String round = surveys.roundFor(node.id());
        NodeLogCheck.Verdict verdict = logCheck.judge(node, ask.lastActedOn());
        if (verdict == NodeLogCheck.Verdict.WAITING) {
            return new Notes(0, 0, null, List.of(), true, round, null);
        }
        AgentProtocol.LogMark resume = verdict == NodeLogCheck.Verdict.ADOPTED
                ? recoveryState.latest().orElseThrow().mark()
                : null;
        int generation = recoveryState.generation();
        long after = ask.generation() == generation ? ask.position() : 0;
        return views.peek(now -> {
            long position = now.position();
            return position <= after
                    ? new Notes(generation, after, null, List.of(), false, round, resume)
                    : new Notes(
                            generation,
                            position,
                            clusterRecords
                                    .since(after, position, now, generation)
                                    .orElse(null),
                            changed(now, node.id(), after, position),
                            false,
                            round,
                            resume);
        });
    }

    @POST
    @Path(RecoveryProtocol.SURVEY)
    public void survey(InputStream body) {
        surveys.put(caller.node(), Bodies.fromAgent(body, RecoveryProtocol.Survey.class));
    }

    /** It gives the node a credential, and no more. Only a confirmed recovery makes it a member. */
    @POST
    @Path(RecoveryProtocol.RETURN)
    @Allowed(Role.JOIN)
    public void comeBack(InputStream body) {
        RecoveryProtocol.Return request = Bodies.fromAgent(body, RecoveryProtocol.Return.class);
        NodeRef node =
                new NodeRef(request.identity().nodeId(), request.identity().name());
        lastEvent.cluster().filter(own -> !own.equals(request.clusterId())).ifPresent(own -> {
            throw RefusalCode.WRONG_CLUSTER.exception(
                    node + " belongs to " + request.clusterId() + ", and this is " + own + ".",
                    "Point the agent at its own cluster's server. If that is lost, start one on an empty database with --recover.");
        });
        if (!recoveryState.isHeld() && recoveryState.latest().isEmpty()) {
            throw RefusalCode.FORBIDDEN.exception(
                    "This cluster does not know " + node + ", and has not been recovered.",
                    "If its database was restored, start the server with --recover.");
        }
        if (views.peek(Views::cluster)
                .filter(cluster -> cluster.state().removed().contains(node.id()))
                .isPresent()) {
            throw node.removedRefusal().exception();
        }
        credentials.addNode(node, request.identity().credential());
        surveys.roundFor(node.id());
    }

    private List<VolumeRecoveryRecord> changed(Views now, NodeId node, long after, long position) {
        Map<VolumeId, Long> newest = new LinkedHashMap<>();
        if (after == 0) {
            now.volumesOn(node).forEach(volume -> newest.put(volume.id(), Long.MAX_VALUE));
        } else {
            changes.between(after, position).stream()
                    .filter(change -> change.isOn(node))
                    .forEach(change -> newest.merge(change.volumeId(), change.position(), Math::max));
        }
        return newest.entrySet().stream()
                .map(volume -> volumeRecords.of(volume.getKey(), volume.getValue()))
                .toList();
    }
}
