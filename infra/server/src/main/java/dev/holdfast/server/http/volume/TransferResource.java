package dev.holdfast.server.http.volume;

import dev.holdfast.api.http.TransferInfo;
import dev.holdfast.api.http.TransferKey;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.sagas.flow.Timeouts;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.sagas.request.OperationRequests;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestResponse;

/** The client's part in an import or an export. The bytes go between the client and a node, by NBD. */
@Path("/v1/operations")
public final class TransferResource {
    private final Changes changes;
    private final ViewReader views;
    private final TransferKeys keys;

    TransferResource(Changes changes, ViewReader views, TransferKeys keys) {
        this.keys = keys;
        this.changes = changes;
        this.views = views;
    }

    @GET
    @Path("{id}/transfer")
    @Allowed(Role.OPERATOR)
    @Operation(summary = "Where the client of an import writes, or that of an export reads")
    public TransferInfo getTransfer(@PathParam("id") String given) {
        OperationId id = new OperationId(given);
        OperationView operation = views.read(current -> Lookups.operation(current, id));
        OperationView.Transfer transfer = transferOf(operation);
        Endpoint at = transfer.endpoint();
        String export = Objects.requireNonNull(at.export());
        String uri = (at.needsTls() ? "nbds://" : "nbd://")
                + (at.host().contains(":") ? "[" + at.host() + "]" : at.host()) + ":" + at.port() + "/" + export;
        return new TransferInfo(
                uri,
                at.host(),
                at.port(),
                export,
                at.needsTls(),
                transfer.sizeBytes(),
                operation.header().kind() == OperationKind.CREATE,
                Timeouts.LEASE.toSeconds(),
                transfer.digest());
    }

    @GET
    @Path("{id}/transfer/key")
    @Allowed(Role.OPERATOR)
    @Operation(summary = "The key for a transfer that is served by TLS")
    public RestResponse<TransferKey> getTransferKey(@PathParam("id") String given) {
        OperationId id = new OperationId(given);
        Endpoint at = transferOf(views.read(current -> Lookups.operation(current, id)))
                .endpoint();
        TransferKey key = (at.needsTls() ? keys.key(id, at) : Optional.<TransferKey>empty())
                .orElseThrow(() -> RefusalCode.NO_TRANSFER.exception(
                        "The server has no key for this transfer.", "It needs one only if it shows \"tls\": true."));
        return RestResponse.ResponseBuilder.ok(key)
                .header("Cache-Control", "no-store")
                .build();
    }

    @POST
    @Path("{id}/renew")
    @Allowed(Role.OPERATOR)
    @Operation(summary = "Say that the client of an import or an export is still at it")
    public CompletionStage<Response> renewTransfer(@PathParam("id") String given, @BeanParam ChangeHeaders headers) {
        return report(new OperationId(given), false, headers);
    }

    @POST
    @Path("{id}/finish")
    @Allowed(Role.OPERATOR)
    @Operation(summary = "Say that the whole image has been written or read")
    public CompletionStage<Response> finishTransfer(@PathParam("id") String given, @BeanParam ChangeHeaders headers) {
        return report(new OperationId(given), true, headers);
    }

    private CompletionStage<Response> report(OperationId id, boolean done, ChangeHeaders headers) {
        return changes.submit(
                headers,
                List.of(done ? "finish" : "renew", id),
                current -> OperationRequests.reportTransfer(current, id, done, headers.ifMatch()));
    }

    private static OperationView.Transfer transferOf(OperationView operation) {
        OperationView.Transfer transfer = operation.transfer();
        if (transfer == null) {
            throw OperationRequests.noTransfer(operation.header().id());
        }
        return transfer;
    }
}
