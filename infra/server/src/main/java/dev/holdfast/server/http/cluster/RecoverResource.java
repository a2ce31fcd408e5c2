package dev.holdfast.server.http.cluster;

import dev.holdfast.api.recovery.ExportPart;
import dev.holdfast.api.recovery.ExportPart.ExportReceived;
import dev.holdfast.api.recovery.RecoverRequest;
import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.recovery.HistorySources;
import dev.holdfast.server.runtime.recovery.Recovery;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jspecify.annotations.Nullable;

/** Going on after the database was restored or lost. */
@Path("/v1/recover")
@Consumes(MediaType.APPLICATION_JSON)
public final class RecoverResource {
    private final Recovery recovery;
    private final HistorySources sources;
    private final Changes changes;
    private final Caller caller;

    RecoverResource(Recovery recovery, HistorySources sources, Changes changes, Caller caller) {
        this.recovery = recovery;
        this.sources = sources;
        this.changes = changes;
        this.caller = caller;
    }

    @GET
    @Allowed(Role.ADMIN)
    @Operation(summary = "Survey the nodes, and say what a recovery would do")
    public RecoveryPlan planRecovery(
            @QueryParam("from") @Parameter(description = "log, export, topic or disks.") @Nullable String from,
            @QueryParam("topic") @Nullable String topic,
            @QueryParam("without") @Parameter(description = "Nodes to go on without, separated by commas.") @Nullable
                    String without) {
        HistorySource source = from == null
                ? null
                : Stream.of(HistorySource.values())
                        .filter(each -> each.name().equalsIgnoreCase(from.strip()))
                        .findFirst()
                        .orElseThrow(() -> Parameters.invalid("from", from, "Give log, export, topic or disks."));
        return recovery.plan(choice(
                source, topic, Parameters.parts(without).map(NodeName::new).toList()));
    }

    @POST
    @Operation(summary = "Carry out the plan that was shown")
    @RequestBodySchema(RecoverRequest.class)
    public CompletionStage<Response> recover(@BeanParam ChangeHeaders headers, InputStream body) {
        RecoverRequest request = Bodies.fromUser(body, RecoverRequest.class);
        String plan = Bodies.required(request.plan(), "plan", "{\"plan\": \"<the id from GET /v1/recover>\"}")
                .strip()
                .toLowerCase(Locale.ROOT);
        // Checked now, as the answer is made only after the recovery.
        Parameters.wait(headers.wait);
        OperationId operation = recovery.confirm(
                choice(request.from(), request.topic(), Objects.requireNonNullElse(request.without(), List.of())),
                plan,
                Boolean.TRUE.equals(request.acceptLoss()),
                cluster -> headers.ifMatch().on(cluster),
                caller.origin(),
                Parameters.reason(headers.reason));
        return changes.submit(headers, List.of("recover", plan), current -> new Intent.Repeat(operation));
    }

    @PUT
    @Path("export")
    @Operation(summary = "Send a part of the export to recover from")
    @RequestBodySchema(ExportPart.class)
    public ExportReceived sendExport(InputStream body) {
        ExportPart part = Bodies.fromUser(body, ExportPart.class);
        String data = Bodies.required(part.data(), "data", "{\"offset\": 0, \"data\": \"<Base64>\"}");
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(data.replaceAll("\\s", ""));
        } catch (IllegalArgumentException e) {
            throw Parameters.invalid("data", data, "Give Base64.");
        }
        return new ExportReceived(sources.receive(Objects.requireNonNullElse(part.offset(), 0L), bytes));
    }

    private static Recovery.Choice choice(
            @Nullable HistorySource from, @Nullable String topic, List<NodeName> without) {
        if (topic != null && from != HistorySource.TOPIC) {
            throw Parameters.invalid("topic", topic, "It goes with from=topic.");
        }
        return new Recovery.Choice(from, topic, new HashSet<>(without));
    }
}
