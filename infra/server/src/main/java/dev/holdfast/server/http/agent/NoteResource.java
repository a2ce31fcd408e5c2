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
import dev.holdfast.server.log.Lineage;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.recovery.Latecomers;
import dev.holdfast.server.runtime.recovery.RosterNotes;
import dev.holdfast.server.runtime.recovery.Surveys;
import dev.holdfast.server.runtime.recovery.VolumeNotes;
import dev.holdfast.server.runtime.recovery.Witness;
import dev.holdfast.server.views.ChangedVolumes;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The server's side of {@link RecoveryProtocol}. */
@Path("/")
@Produces(MediaType.APPLICATION_JSON)
@Allowed(Role.NODE)
public final class NoteResource {
    private final Caller caller;
    private final Credentials credentials;
    private final Lineage lineage;
    private final Latecomers latecomers;
    private final Witness witness;
    private final Surveys surveys;
    private final VolumeNotes notes;
    private final ViewReader views;
    private final RosterNotes rosters;
    private final ChangedVolumes changes;

    NoteResource(
            Caller caller,
            Credentials credentials,
            Lineage lineage,
            Latecomers latecomers,
            Witness witness,
            Surveys surveys,
            VolumeNotes notes,
            ViewReader views,
            RosterNotes rosters,
            ChangedVolumes changes) {
        this.changes = changes;
        this.caller = caller;
        this.credentials = credentials;
        this.lineage = lineage;
        this.latecomers = latecomers;
        this.witness = witness;
        this.surveys = surveys;
        this.notes = notes;
        this.views = views;
        this.rosters = rosters;
    }

    @POST
    @Path(RecoveryProtocol.NOTES)
    public Notes notes(InputStream body) {
        RecoveryProtocol.Ask ask = Bodies.fromAgent(body, RecoveryProtocol.Ask.class);
        NodeRef node = caller.node();
        String round = surveys.roundFor(node.id());
        Latecomers.Verdict verdict = latecomers.judge(node, ask.lastActedOn());
        if (verdict == Latecomers.Verdict.WAITING) {
            return new Notes(0, 0, null, List.of(), true, round, null);
        }
        AgentProtocol.LogMark resume = verdict == Latecomers.Verdict.ADOPTED
                ? lineage.latest().orElseThrow().mark()
                : null;
        int generation = lineage.generation();
        long after = ask.generation() == generation ? ask.position() : 0;
        return views.peek(now -> {
            long position = now.position();
            return position <= after
                    ? new Notes(generation, after, null, List.of(), false, round, resume)
                    : new Notes(
                            generation,
                            position,
                            rosters.since(after, position, now, generation).orElse(null),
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
        witness.cluster().filter(own -> !own.equals(request.clusterId())).ifPresent(own -> {
            throw RefusalCode.WRONG_CLUSTER
                    .because(
                            node + " belongs to " + request.clusterId() + ", and this is " + own + ".",
                            "Point the agent at its own cluster's server. If that is lost, start one on an empty database with --recover.")
                    .exception();
        });
        if (!lineage.isHeld() && lineage.latest().isEmpty()) {
            throw RefusalCode.FORBIDDEN
                    .because(
                            "This cluster does not know " + node + ", and has not been recovered.",
                            "If its database was restored, start the server with --recover.")
                    .exception();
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
                .map(volume -> notes.of(volume.getKey(), volume.getValue()))
                .toList();
    }
}
