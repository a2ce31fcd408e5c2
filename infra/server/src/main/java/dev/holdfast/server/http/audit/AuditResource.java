package dev.holdfast.server.http.audit;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.audit.Digest;
import dev.holdfast.api.audit.DigestInfo;
import dev.holdfast.api.audit.ExportLine;
import dev.holdfast.api.audit.JobReport;
import dev.holdfast.api.audit.ReplayRequest;
import dev.holdfast.api.audit.VerifyRequest;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Times;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.audit.AsOf;
import dev.holdfast.projections.audit.Explanation;
import dev.holdfast.projections.audit.PastState;
import dev.holdfast.projections.audit.Question;
import dev.holdfast.projections.audit.TimeTravel;
import dev.holdfast.projections.audit.Trail;
import dev.holdfast.projections.audit.Why;
import dev.holdfast.projections.store.ViewTable;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.http.common.Problems;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.Sequencer;
import dev.holdfast.server.views.ViewReader;
import dev.holdfast.server.views.audit.AuditIndex;
import dev.holdfast.server.views.audit.LiveTrail;
import dev.holdfast.server.views.replay.Replays;
import dev.holdfast.server.views.replay.Verifications;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jspecify.annotations.Nullable;

/** Explains, exports, replays and verifies the history. None of it writes an event. */
@Path("/v1/audit")
@Consumes(MediaType.APPLICATION_JSON)
public final class AuditResource {
    private static final String LINES = "application/x-ndjson";
    private static final String AT = "A position, or a time such as 2026-03-04 or '2h ago'. Without a zone it is UTC.";
    private static final String PROGRESS =
            "One report on each line, until one is 'done' or 'failed'. Closing the connection stops the job.";
    private static final int BUFFER_BYTES = 64 << 10;

    /** Any of these requests may read the whole log, and holds a thread while it does. */
    private static final int MAX_RUNNING = 8;

    private final ViewReader views;
    private final AuditIndex index;
    private final EventLog log;
    private final Sequencer sequencer;
    private final LiveSurroundings present;
    private final Replays replays;
    private final Verifications verifications;
    private final Semaphore questions = new Semaphore(MAX_RUNNING);

    /** Apart from the questions, because these last for as long as their clients take to read. */
    private final Semaphore streams = new Semaphore(MAX_RUNNING);

    AuditResource(
            ViewReader views,
            AuditIndex index,
            EventLog log,
            Sequencer sequencer,
            LiveSurroundings present,
            Replays replays,
            Verifications verifications) {
        this.views = views;
        this.index = index;
        this.log = log;
        this.sequencer = sequencer;
        this.present = present;
        this.replays = replays;
        this.verifications = verifications;
    }

    @GET
    @Path("why/{name}")
    @Operation(summary = "Explain a volume, a node or an operation in sentences")
    public Explanation explain(
            @PathParam("name") String name,
            @QueryParam("kind")
                    @Parameter(description = "volume, node or operation, where a name could be either.")
                    @Nullable
                    String kind,
            @QueryParam("at") @Parameter(description = AT) @Nullable String at,
            @QueryParam("since") @Parameter(description = "Tell the history from this time on.") @Nullable String since,
            @QueryParam("limit")
                    @Parameter(description = "How many of the latest entries: 10, or 100 with 'since'.")
                    @Nullable
                    String limit) {
        Instant now = Instant.now();
        Instant start =
                since == null ? null : Times.parse(since, now, ZoneOffset.UTC).first();
        Question question = new Question(
                kind == null ? null : Question.kindOf(kind),
                name,
                AsOf.parse(at, now, ZoneOffset.UTC),
                start,
                limit == null ? Question.defaultLimit(start) : Parameters.limit(limit));
        return ask(trail -> Why.answer(trail, question, now));
    }

    @GET
    @Path("state")
    @Operation(summary = "Read a volume, a node or the whole cluster as it stood at a time or position")
    public PastState readPastState(
            @QueryParam("volume") @Nullable String volume,
            @QueryParam("node") @Nullable String node,
            @QueryParam("at") @Parameter(description = AT) @Nullable String at) {
        AsOf asOf = AsOf.parse(at, Instant.now(), ZoneOffset.UTC);
        return ask(trail -> TimeTravel.to(
                trail, volume == null ? null : new VolumeName(volume), node == null ? null : new NodeName(node), asOf));
    }

    @GET
    @Path("digest")
    @Operation(summary = "Read the log's last position and hash, to keep elsewhere")
    public DigestInfo readDigest() {
        return DigestInfo.of(log.after(sequencer.catchUp() - 1, 1).get(0));
    }

    @GET
    @Path("export")
    @Operation(summary = "Export every event as JSON Lines")
    @APIResponse(
            responseCode = "200",
            description = "One event on each line, with its stored bytes and its hash.",
            content = @Content(mediaType = LINES))
    public Response exportEvents() {
        long head = sequencer.catchUp();
        return lines(out -> {
            OutputStream buffered = new BufferedOutputStream(out, BUFFER_BYTES);
            for (Iterator<LogEntry> entries = log.entries(0, head); entries.hasNext(); ) {
                new ExportLine(entries.next(), head).writeTo(buffered);
            }
            buffered.flush();
        });
    }

    @POST
    @Path("replay")
    @Operation(summary = "Rebuild views from the log, while the live ones go on answering")
    @RequestBodySchema(ReplayRequest.class)
    @APIResponse(
            responseCode = "200",
            description = PROGRESS,
            content = @Content(mediaType = LINES, schema = @Schema(ref = "JobReport")))
    public Response replayViews(InputStream body) {
        List<ViewTable> tables = Replays.named(
                requireNonNullElse(Bodies.fromUser(body, ReplayRequest.class).views(), List.of()));
        return job(progress -> replays.run(tables, progress));
    }

    @POST
    @Path("verify")
    @Operation(summary = "Check the hash chain, the promises, and the views against a fresh replay")
    @RequestBodySchema(VerifyRequest.class)
    @APIResponse(
            responseCode = "200",
            description = PROGRESS,
            content = @Content(mediaType = LINES, schema = @Schema(ref = "JobReport")))
    public Response verifyHistory(InputStream body) {
        List<Digest> kept =
                requireNonNullElse(Bodies.fromUser(body, VerifyRequest.class).digests(), List.<String>of()).stream()
                        .map(text -> Digest.parse(String.valueOf(text)))
                        .toList();
        return job(progress -> verifications.run(kept, progress));
    }

    private <T> T ask(Function<Trail, T> question) {
        requireRoom(questions, "questions about its history");
        questions.acquireUninterruptibly();
        try {
            return question.apply(new LiveTrail(index, log, present, views.awaitHead()));
        } finally {
            questions.release();
        }
    }

    /** The status has been sent by the time that a job fails, so the failure is its last line. */
    private Response job(Function<Consumer<JobReport>, JobReport> task) {
        return lines(out -> {
            JobReport last;
            try {
                last = task.apply(report -> write(out, report));
            } catch (ClientGone e) {
                return;
            } catch (RuntimeException e) {
                last = new JobReport(JobReport.Phase.FAILED, 0, 0, List.of(), null, Problem.of(Problems.explain(e)));
            }
            write(out, last);
        });
    }

    /** The permit is taken only once the writing begins, as nothing would give it back if that never did. */
    private Response lines(StreamingOutput body) {
        requireRoom(streams, "exports, replays and verifications");
        StreamingOutput counted = out -> {
            streams.acquireUninterruptibly();
            try {
                body.write(out);
            } finally {
                streams.release();
            }
        };
        return Response.ok(counted, LINES).build();
    }

    private static void requireRoom(Semaphore running, String what) {
        if (running.availablePermits() == 0) {
            throw RefusalCode.UNAVAILABLE.exception(
                    "This server is already working on " + MAX_RUNNING + " " + what + ".", "Try again shortly.");
        }
    }

    private static void write(OutputStream out, JobReport report) {
        try {
            out.write(Json.write(report));
            out.write('\n');
            out.flush();
        } catch (IOException e) {
            throw new ClientGone(e);
        }
    }

    private static final class ClientGone extends RuntimeException {
        private static final long serialVersionUID = 1L;

        ClientGone(IOException cause) {
            super(cause);
        }
    }
}
